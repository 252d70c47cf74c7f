// MOVED
export * from './matcher.js';

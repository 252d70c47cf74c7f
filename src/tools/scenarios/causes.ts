// MOVED
export * from './verdict.js';

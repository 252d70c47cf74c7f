// MOVED
export * from './error.js';

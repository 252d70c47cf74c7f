// MOVED
export * from './scripts.js';

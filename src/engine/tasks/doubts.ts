// MOVED
export * from '../waits.js';

// MOVED
export * from '../failures.js';

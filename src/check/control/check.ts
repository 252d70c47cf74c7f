// MOVED
export * from '../check.js';

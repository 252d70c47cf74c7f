// MOVED
export * from './analysis/happens-before.js';

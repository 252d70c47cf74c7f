// MOVED
export * from './expressions.js';

// MOVED
export * from './diff.js';

// MOVED
export * from './parse/tree.js';

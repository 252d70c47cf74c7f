// MOVED
export * from './nodes.js';

// MOVED
export * from './tree.js';

// MOVED
export * from './analysis/node-set.js';

// MOVED
export * from './analysis/static-types.js';

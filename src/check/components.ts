// MOVED
export * from './analysis/components.js';

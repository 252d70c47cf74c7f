// MOVED
export * from '../analysis/conditions.js';

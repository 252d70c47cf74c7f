// MOVED
export * from './plan.js';

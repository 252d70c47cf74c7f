// MOVED
export * from './policy.js';
export * from './model.js';

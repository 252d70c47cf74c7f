// MOVED
export * from './model.js';

// MOVED
export * from './lifecycle.js';

// MOVED
export * from './index.js';

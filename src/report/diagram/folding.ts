// MOVED
export * from './layout.js';

// MOVED
export * from './outside.js';

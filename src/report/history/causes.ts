// MOVED
export * from './explain.js';

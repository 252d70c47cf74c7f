// MOVED
export * from './decisions.js';

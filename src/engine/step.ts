// MOVED
export * from './transition.js';

// MOVED
export * from './history.js';

// MOVED
export * from './load.js';

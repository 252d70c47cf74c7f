// MOVED
export * from './functions.js';

// MOVED
export * from './read.js';

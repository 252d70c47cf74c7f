// MOVED
export * from './annotations.js';

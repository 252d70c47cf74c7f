// MOVED
export * from './loader.js';

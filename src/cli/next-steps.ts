// MOVED
export * from './output.js';

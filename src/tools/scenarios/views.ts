// MOVED
export * from './suite.js';

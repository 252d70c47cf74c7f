// MOVED
export * from './run.js';

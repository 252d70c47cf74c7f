// MOVED
export * from './own-run.js';

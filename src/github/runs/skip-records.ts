// MOVED
export * from './commit-status.js';

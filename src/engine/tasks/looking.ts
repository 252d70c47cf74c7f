// MOVED
export * from './approval-check.js';

// MOVED
export * from './workflow.js';

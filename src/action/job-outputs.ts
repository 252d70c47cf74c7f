// MOVED
export * from './step.js';

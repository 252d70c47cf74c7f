// MOVED
export * from './job.js';

// MOVED
export * from './task.js';

// MOVED
export * from './tasks/task.js';

// MOVED
export * from './commands/run.js';

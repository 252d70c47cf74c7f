// MOVED
export * from './commands/tools.js';

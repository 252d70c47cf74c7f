// MOVED
export * from './commands.js';

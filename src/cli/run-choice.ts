// MOVED
export * from './commands/decide.js';

// MOVED
export * from './tools.js';

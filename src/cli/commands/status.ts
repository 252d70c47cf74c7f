// MOVED
export * from './inspect.js';

// MOVED
export * from './program.js';

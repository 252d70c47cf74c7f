// MOVED
export * from './decide.js';

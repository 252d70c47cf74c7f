// MOVED
export * from './work.js';

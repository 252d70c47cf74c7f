// MOVED
export * from './stats.js';

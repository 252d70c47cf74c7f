// MOVED
export * from './core.js';

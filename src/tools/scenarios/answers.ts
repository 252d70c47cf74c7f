// MOVED
export * from '../guards.js';

// MOVED
export * from './checks.js';

// MOVED
export * from './freshness.js';

// MOVED
export * from '../runs/freshness.js';

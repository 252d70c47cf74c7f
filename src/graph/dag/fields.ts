// MOVED
export * from './graph.js';

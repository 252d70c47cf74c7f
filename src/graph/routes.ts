// MOVED
export * from './topology.js';

// MOVED
export * from '../routing/dag.js';

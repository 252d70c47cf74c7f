// MOVED
export * from '../analysis/control-flow.js';

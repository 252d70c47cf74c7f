// MOVED
export * from '../control-flow.js';

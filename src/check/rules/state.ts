// MOVED
export * from '../dag/state.js';

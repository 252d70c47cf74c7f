// MOVED
export * from '../spec/state.js';

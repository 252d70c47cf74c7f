// MOVED
export * from './state.js';

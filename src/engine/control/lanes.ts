// MOVED
export * from '../routing/spec-state.js';

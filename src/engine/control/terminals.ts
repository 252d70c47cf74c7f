// MOVED
export * from '../routing/spec.js';

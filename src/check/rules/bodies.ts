// MOVED
export * from '../shared/bodies.js';

// MOVED
export * from '../dag/structure.js';

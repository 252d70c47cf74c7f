// MOVED
export * from '../shared/reads.js';

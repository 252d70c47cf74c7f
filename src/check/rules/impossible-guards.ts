// MOVED
export * from '../shared/guards.js';

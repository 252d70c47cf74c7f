// MOVED
export * from './shape/values.js';

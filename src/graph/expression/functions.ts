// MOVED
export * from './values.js';

// MOVED
export * from '../ending.js';

// MOVED
export * from './detection.js';

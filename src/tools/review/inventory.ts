// MOVED
export * from './review.js';

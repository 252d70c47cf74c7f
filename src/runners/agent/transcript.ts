// MOVED
export * from './attempt.js';

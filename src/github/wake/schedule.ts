// MOVED
export * from './waker.js';

// MOVED
export * from '../requests/thread.js';

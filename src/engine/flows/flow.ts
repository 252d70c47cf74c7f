// MOVED
export * from '../instance.js';

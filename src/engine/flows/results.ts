// MOVED
export * from '../apply.js';

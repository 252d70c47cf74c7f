// MOVED
export * from './policy.js';

// MOVED
export * from './start-checks.js';

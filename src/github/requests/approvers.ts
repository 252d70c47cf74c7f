// MOVED
export * from './gate-checks.js';

// MOVED
export * from './gate-wait.js';

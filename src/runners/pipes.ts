// MOVED
export * from './processes.js';

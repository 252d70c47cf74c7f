// MOVED
export * from './attempt-files.js';

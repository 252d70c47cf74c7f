// MOVED
export * from './graph-files.js';

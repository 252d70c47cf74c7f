// MOVED
export * from './run-folder.js';

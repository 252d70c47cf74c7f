// MOVED
export * from './file.js';

// MOVED
export * from './archives.js';

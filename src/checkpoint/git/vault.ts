// MOVED
export * from './blobs.js';

// MOVED
export * from './folder-store.js';

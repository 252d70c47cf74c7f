// MOVED
export * from './providers.js';

// MOVED
export * from './identity.js';

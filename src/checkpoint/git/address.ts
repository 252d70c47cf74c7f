// MOVED
export * from './remote.js';

// MOVED
export * from './node-log.js';

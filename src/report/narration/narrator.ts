// MOVED
export * from '../log.js';

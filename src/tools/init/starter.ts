// MOVED
export * from './init.js';

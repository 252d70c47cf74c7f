// MOVED
export * from './environment.js';

// MOVED
export * from './gates.js';

// MOVED
export * from './declarations.js';

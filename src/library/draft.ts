// MOVED
export * from './builder.js';

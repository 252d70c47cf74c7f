// MOVED
export * from './printer.js';

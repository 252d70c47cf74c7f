// MOVED
export * from './compile.js';

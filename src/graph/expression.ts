// MOVED
export * from './expression/compile.js';

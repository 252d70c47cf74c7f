// MOVED
export * from '../spec/loops.js';

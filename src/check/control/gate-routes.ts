// MOVED
export * from '../spec/gates.js';

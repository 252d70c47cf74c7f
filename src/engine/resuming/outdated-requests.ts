// MOVED
export * from '../tasks/gates.js';

// MOVED
export * from './dag/gates.js';

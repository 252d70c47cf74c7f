// MOVED
export * from '../tasks/fan-out.js';

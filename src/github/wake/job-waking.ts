// MOVED
export * from './rerun.js';

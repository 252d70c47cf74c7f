// MOVED
export * from '../../base/processes.js';

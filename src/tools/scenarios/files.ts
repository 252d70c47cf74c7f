// MOVED
export * from './scenario-file.js';

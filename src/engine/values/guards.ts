// MOVED
export * from './scope.js';

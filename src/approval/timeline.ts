// MOVED
export * from './statements.js';
export * from './model.js';

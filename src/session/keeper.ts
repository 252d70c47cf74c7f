// MOVED
export * from './session.js';

// MOVED
export * from './json.js';

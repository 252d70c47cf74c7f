// MOVED
export * from './settings.js';

// MOVED
export * from './forecast.js';

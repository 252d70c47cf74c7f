// MOVED
export * from '../requests/judging.js';

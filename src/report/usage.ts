// MOVED
export * from './tally.js';

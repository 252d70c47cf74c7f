// MOVED
export * from './sites.js';

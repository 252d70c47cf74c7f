// MOVED
export * from './page.js';

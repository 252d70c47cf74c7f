// MOVED
export * from './play.js';

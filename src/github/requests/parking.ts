// MOVED
export * from '../poll-loop.js';

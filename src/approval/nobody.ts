// MOVED
export * from './decision-queue.js';

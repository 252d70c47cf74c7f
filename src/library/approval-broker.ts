// MOVED
export * from './controller.js';

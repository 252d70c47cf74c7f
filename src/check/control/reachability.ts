// MOVED
export * from '../spec/routes.js';

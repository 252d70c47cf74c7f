// MOVED
export * from './due-requests.js';

// MOVED
export * from '../requests/request-text.js';

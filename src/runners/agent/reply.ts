// MOVED
export * from './conversation.js';

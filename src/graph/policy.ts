// MOVED
export * from './kinds/approval.js';

// MOVED
export * from '../findings.js';

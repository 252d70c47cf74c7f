// MOVED
export * from '../spec/unset-reads.js';

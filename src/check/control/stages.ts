// MOVED
export * from '../spec/reporting.js';

// MOVED
export * from './analysis/approvals.js';

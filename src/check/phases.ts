// MOVED
export * from './analysis/analysis.js';

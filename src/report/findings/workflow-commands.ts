// MOVED
export * from '../github-findings.js';

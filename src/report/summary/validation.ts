// MOVED
export * from '../../tools/validation-summary.js';

// MOVED
export * from '../routing/tokens.js';

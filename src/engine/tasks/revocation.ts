// MOVED
export * from '../routing/lookahead.js';

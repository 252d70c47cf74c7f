// MOVED
export * from '../setup-history.js';

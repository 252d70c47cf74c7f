// MOVED
export * from '../tools/gate-names.js';

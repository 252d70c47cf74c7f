// MOVED
export * from '../routing/router.js';

// MOVED
export * from '../spec/groups.js';

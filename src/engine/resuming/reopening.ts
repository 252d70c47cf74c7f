// MOVED
export * from '../resume.js';

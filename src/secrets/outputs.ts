// MOVED
export * from './redactor.js';

// MOVED
export * from './yaml.js';

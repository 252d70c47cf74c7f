// MOVED
export * from './mermaid.js';

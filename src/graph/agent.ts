// MOVED
export * from './kinds/agent.js';
export * from './kinds/index.js';

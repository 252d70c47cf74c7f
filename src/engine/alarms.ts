// MOVED
export * from './driver.js';

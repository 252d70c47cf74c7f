import os from 'node:os';
import { swcOptions } from './scripts/transpile.js';

export default {
  roots: ['<rootDir>/__tests__'],
  testMatch: ['**/*.test.js'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', swcOptions] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  globalSetup: '<rootDir>/__tests__/support/before-all.js',
  globalTeardown: '<rootDir>/__tests__/support/after-all.js',
  // Jest would leave one core free, but a worker spends much of its time waiting for the programs that it starts.
  maxWorkers: os.availableParallelism() + 1,
  // The limit only catches a test that hangs, so it leaves room for a busy machine.
  testTimeout: 180_000,
};

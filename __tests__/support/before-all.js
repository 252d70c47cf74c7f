import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root, transpile } from '../../scripts/transpile.js';

/** Tests that start our programs run today's source, not the last bundle. */
export default function beforeAll() {
  process.env.TEST_PROGRAMS = path.join(root, '.build', `test-${process.pid}`);
  process.env.TEST_SCRATCH = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'graphgate-test-')));
  transpile(process.env.TEST_PROGRAMS);
}

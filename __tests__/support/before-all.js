import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { root, transpile } from '../../scripts/transpile.js';

/**
 * Replaces a program's index.js with a bundle, because tests start it hundreds of times and loading its modules
 * one by one takes longer than most of those runs. What the program imports lazily stays in separate chunks.
 */
function bundle(folder) {
  return build({
    entryPoints: [path.join(folder, 'index.js')],
    outdir: folder,
    allowOverwrite: true,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    minifyWhitespace: true,
    mainFields: ['module', 'main'],
    // Few runs load these, and in a bundle they would make every start parse ajv and all of zod.
    external: ['ajv', 'ai', '@ai-sdk/*'],
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    logLevel: 'error',
  });
}

/** Tests that start our programs run today's source, not the last bundle. */
export default async function beforeAll() {
  const programs = path.join(root, '.build', `test-${process.pid}`);
  process.env.TEST_PROGRAMS = programs;
  process.env.TEST_SCRATCH = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'graphgate-test-')));
  transpile(programs);
  await Promise.all(['cli', 'action', 'script-host'].map((name) => bundle(path.join(programs, name))));
}

// Installs the packed package into a TypeScript program, offline, then compiles and runs that program.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from '../scripts/transpile.js';

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'graphgate-packed-'));
const run = (program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

try {
  fs.cpSync(path.join(root, '__tests__', 'fixtures', 'consumer'), cwd, { recursive: true });
  const tarball = run('npm', 'pack', '--silent', '--offline', root).trim();
  run('npm', 'install', '--offline', '--no-audit', '--no-fund', `./${tarball}`);
  run(process.execPath, path.join(root, 'node_modules', 'typescript', 'bin', 'tsc'));
  assert.deepEqual(JSON.parse(run(process.execPath, 'main.js')), {
    published: 'Notes for 1.2.0',
    refused: 'approval-without-controller',
    scripted: 42,
  });
  const library = path.join(cwd, 'node_modules', 'graphgate', 'dist', 'library');
  assert.doesNotMatch(
    fs.readFileSync(path.join(library, 'licenses.txt'), 'utf8'),
    /^@octokit\/|^@actions\/(?!expressions)/m,
  );
  console.log('It compiles and runs.');
} finally {
  fs.rmSync(cwd, { recursive: true, force: true });
}

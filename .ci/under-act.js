// Runs the action as a runner would download it, from the last commit and without node_modules.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const addresses = Object.values(os.networkInterfaces()).flat();
assert.ok(
  addresses.every(({ internal }) => internal),
  'act may run only in a network namespace that has just loopback. Use .ci/run.',
);

const token = 'not-a-real-token';
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'graphgate-act-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
const checkout = path.join(scratch, 'checkout');
const results = path.join(scratch, 'results.json');
execFileSync('git', ['-c', 'advice.detachedHead=false', 'clone', '--quiet', '.', checkout]);

const options = [
  ['--workflows', '.ci/workflows/action.yml'],
  ['--platform', 'ubuntu-latest=-self-hosted'],
  ['--local-repository', `acme/graphgate@v1=${checkout}`],
  ['--secret', `GITHUB_TOKEN=${token}`],
  ['--env', `CHECKOUT=${checkout}`],
  ['--env', `RESULTS=${results}`],
  ['--container-daemon-socket', '-'],
  ['--cache-server-addr', '127.0.0.1'],
  ['--artifact-server-addr', '127.0.0.1'],
  ['--no-cache-server', '--action-offline-mode', '--json'],
];
const act = spawnSync('act', ['push', ...options.flat()], {
  cwd: checkout,
  encoding: 'utf8',
  timeout: 120_000,
  env: {
    PATH: process.env.PATH,
    HOME: scratch,
    ACT_DISABLE_VERSION_CHECK: '1',
    DOCKER_HOST: `unix://${path.join(scratch, 'no-docker.sock')}`,
  },
});
assert.ifError(act.error);
const printed = act.stdout + act.stderr;
assert.equal(act.status, 0, printed);

const { hello, failing, absent } = JSON.parse(fs.readFileSync(results, 'utf8'));
assert.deepEqual(
  [hello, failing, absent].map((step) => [step.outcome, step.outputs.status]),
  [
    ['success', 'succeeded'],
    ['failure', 'failed'],
    ['failure', 'refused'],
  ],
  printed,
);
assert.match(JSON.parse(hello.outputs.outputs).message, /^Hello, 1\.10! Today is \d{4}-/);
assert.notEqual(hello.outputs['run-id'], failing.outputs['run-id']);
assert.notEqual(hello.outputs.journal, failing.outputs.journal);

const summaries = printed
  .split('\n')
  .filter((line) => line.startsWith('{'))
  .map((line) => JSON.parse(line))
  .filter(({ command }) => command === 'summary')
  .map(({ content }) => content)
  .join('\n');
assert.match(summaries, /hello: succeeded[^]*```mermaid[^]*"card"/);
assert.match(summaries, /failing: failed[^]*deploy \| \S+ blocked[^]*the token is \*\*\*/);
assert.match(summaries, /refused[^]*absent\.yml/);
assert.ok(!summaries.includes(token));
console.log('Outputs and summaries are as expected.');

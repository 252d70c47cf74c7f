// A real remote, and fresh clones that stand for the runners of one job.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { RunRecord } from '../../../src/engine/record.js';
import { GitStore } from '../../../src/store/git/git-store.js';

export const key = 'a key for tests, which protects nothing';
export const start = {
  type: 'run_start',
  version: 1,
  run_id: 'r',
  name: 'ship',
  nodes: ['plan'],
  inputs: {},
  state: {},
  at: 1,
};
export const suspend = { type: 'run_suspend', waiting: [], reason: 'waiting', at: 2 };

export function git(cwd, args, { input, env } = {}) {
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.com'];
  const options = { cwd, input, env: { ...process.env, ...env }, stdio: 'pipe' };
  return execFileSync('git', [...identity, ...args], options)
    .toString()
    .trim();
}

export const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd }).toString().trim();

/** `checkout` is a script that makes the repository's files. */
export function job(checkout = 'echo one > tracked') {
  const root = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'checkpoints-'));
  const remote = path.join(root, 'remote.git');
  const source = path.join(root, 'source');
  git(root, ['init', '--bare', remote]);
  git(root, ['init', source]);
  sh(source, checkout);
  git(source, ['add', '.']);
  git(source, ['commit', '-m', 'first']);

  function options(attempt, more = {}) {
    const workspace = more.workspace ?? clone();
    const run = { workflowRun: '500', job: 'deploy', graphPath: 'graph.yml', name: 'ship' };
    const places = {
      remote,
      workspace,
      scratch: path.join(root, 'scratch'),
      serverUrl: 'http://127.0.0.1:1',
    };
    return { key, attempt, ...run, ...places, ...more };
  }

  function clone() {
    const folder = fs.mkdtempSync(path.join(root, 'runner-'));
    git(root, ['clone', source, folder]);
    return folder;
  }

  async function runner(attempt, more) {
    const settings = options(attempt, more);
    const notes = [];
    const store = await GitStore.open({ ...settings, note: (text) => notes.push(text) });
    const events = [...(store.events ?? [])];
    function save(added, patterns = [], pinned = [], shown = []) {
      events.push(...added);
      store.append(added);
      return store.save({ record: RunRecord.of(events), patterns, pinned, shown });
    }
    /** Gives the files that setup nodes must have left alone. */
    async function restore(patterns, pinned) {
      return Object.keys(await (await store.restore(patterns, pinned)).afterSetup());
    }
    return {
      store,
      restore,
      notes,
      save,
      workspace: settings.workspace,
      sh: (script) => sh(settings.workspace, script),
    };
  }

  const refs = () => git(remote, ['for-each-ref', '--format=%(refname)']).split('\n').filter(Boolean);
  const head = () => git(remote, ['rev-parse', refs()[0]]);
  const parts = () => git(remote, ['ls-tree', '--name-only', head()]).split('\n');
  return { root, remote, clone, options, runner, refs, head, parts };
}

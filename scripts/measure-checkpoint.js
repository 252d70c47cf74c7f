// Saves and restores 50 MB of random files through a local remote. Each step has a process of its own.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const patterns = ['out'];
const start = {
  type: 'run_start',
  version: 1,
  run_id: 'r',
  name: 'm',
  nodes: [],
  inputs: {},
  state: {},
  at: 0,
};

async function timed(label, work) {
  const began = performance.now();
  await work();
  const seconds = ((performance.now() - began) / 1000).toFixed(2);
  console.log(`  ${label}: ${seconds} s, peak RSS ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`);
}

async function step(name, programs, folder) {
  const { GitStore } = await import(path.join(programs, 'store/git/git-store.js'));
  const run = {
    key: 'k'.repeat(32),
    workflowRun: '1',
    job: 'j',
    graphPath: 'g',
    name: 'm',
    note: console.log,
  };
  const places = { remote: path.join(folder, 'remote'), workspace: path.join(folder, name), scratch: folder };
  const checkpoint = { record: {}, patterns, pinned: [] };
  let store;
  await timed(name, async () => {
    store = await GitStore.open({ ...run, ...places, attempt: name === 'save' ? 1 : 2 });
    await store.claim();
    if (name === 'restore') return store.restore(patterns);
    store.append([start]);
    return store.save(checkpoint);
  });
  if (name === 'save') await timed('save again, unchanged', () => store.save(checkpoint));
}

async function measure() {
  const { root, transpile } = await import('./transpile.js');
  const programs = path.join(root, '.build', `measure-${process.pid}`);
  transpile(programs);
  for (const count of [1, 50, 5000]) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'graphgate-measure-'));
    execFileSync('git', ['init', '--quiet', '--bare', path.join(folder, 'remote')]);
    for (const made of ['save/out', 'restore']) fs.mkdirSync(path.join(folder, made), { recursive: true });
    for (let file = 0; file < count; file++) {
      fs.writeFileSync(path.join(folder, `save/out/${file}`), randomBytes(50e6 / count));
    }
    console.log(`50 MB in ${count} files`);
    for (const name of ['save', 'restore']) {
      // Started through a shell that stays, so that its peak does not begin at this process's size.
      const command = [process.execPath, process.argv[1], name, programs, folder];
      execFileSync('sh', ['-c', '"$@"; exit', 'sh', ...command], { stdio: 'inherit' });
    }
    fs.rmSync(folder, { recursive: true });
  }
  fs.rmSync(programs, { recursive: true });
}

await (process.argv.length > 2 ? step(...process.argv.slice(2)) : measure());

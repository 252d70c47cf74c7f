import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../../src/base/errors.js';
import { RunTaken } from '../../../src/engine/ports.js';
import { RunRecord } from '../../../src/engine/record.js';
import { git, job, key, start, suspend } from './runners.js';

test('a claim keeps the content, and shuts out the same and earlier attempts', async () => {
  const { runner, refs, root } = job();
  const first = await runner(1);
  expect([first.store.events, refs()]).toEqual([undefined, []]);
  await first.store.claim();
  expect((await runner(2)).store.events).toBeUndefined();
  await first.save([start]);
  await (await runner(2, { key: ` ${key}\r\n` })).store.claim();
  await expect(first.save([suspend])).rejects.toThrow(RunTaken);
  for (const attempt of [1, 2]) await expect((await runner(attempt)).store.claim()).rejects.toThrow(RunTaken);
  const { store } = await runner(3, { temp: path.join(root, 'own') });
  expect(store.events).toEqual([start]);
  expect(refs()).toEqual([expect.stringMatching(/^refs\/graphgate\/500\/[0-9a-f]{32}$/)]);
  await store.close();
  expect(fs.readdirSync(path.join(root, 'own'))).toEqual([]);
});

test('of two processes that claim at once, one wins', async () => {
  const { options } = job();
  const program = `
    const { GitStore } = await import(process.env.TEST_PROGRAMS + '/checkpoint/git/git-store.js');
    const store = await GitStore.open({ ...JSON.parse(process.argv[1]), graph: { nodes: new Map(), checkpointExclude: [] } });
    process.send('ready');
    process.once('message', () =>
      store.claim().then(() => 'won', (error) => error.constructor.name).then((word) => process.send(word)));`;
  const racers = [1, 2].map(() =>
    spawn(
      process.execPath,
      ['--input-type=module', '-e', program, JSON.stringify({ ...options(1), graph: undefined })],
      {
        env: process.env,
        stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      },
    ),
  );
  const words = () => Promise.all(racers.map(async (racer) => (await once(racer, 'message'))[0]));
  await words();
  for (const racer of racers) racer.send('go');
  expect((await words()).sort()).toEqual(['RunTaken', 'won']);
});

test('a checkpoint that cannot be trusted is refused with the cause', async () => {
  const { runner, remote, refs, head } = job();
  const first = await runner(1);
  await first.work('echo 1 > made');
  await first.save([start]);
  const [[ref], sound] = [refs(), head()];
  function alter(part, change) {
    const bytes = execFileSync('git', ['cat-file', 'blob', `${sound}:${part}`], { cwd: remote });
    const blob = git(remote, ['hash-object', '-w', '--stdin'], { input: change(bytes) });
    const input = git(remote, ['ls-tree', sound]).replace(new RegExp(`\\w+\t${part}`), `${blob}\t${part}`);
    git(remote, [
      'update-ref',
      ref,
      git(remote, ['commit-tree', '-m', 'x', git(remote, ['mktree'], { input })]),
    ]);
  }
  async function refused(pattern, more) {
    const error = await runner(2, more).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(pattern);
  }
  await refused(/too short.*32/, { key: `${'k'.repeat(31)}  ` });
  await refused(/checkpoint-key is wrong/, { key: 'k'.repeat(32) });
  await refused(/unreachable[^]*permissions:\n {2}contents: write/, { remote: `${remote}-absent` });
  git(remote, ['update-ref', ref.replace('500', '501'), sound]);
  await refused(/another run or job/, { workflowRun: '501' });
  for (const part of ['manifest', 'journal-0', 'history-0', 'data-0']) {
    alter(part, (bytes) => bytes.subarray(0, -1));
    await refused(/damaged/);
  }
  alter('manifest', (bytes) => bytes.toString().replace(' 2 ', ' 1 '));
  await refused(/damaged/);
  alter('manifest', (bytes) => bytes.toString().replace(' 2 ', ' 3 '));
  await refused(/format 3, from a newer/);
});

test('the journal grows in few parts, shrinks to its result, and can start over', async () => {
  const { runner, parts } = job();
  const first = await runner(1);
  await first.work('echo 1 > made');
  await first.save([start]);
  const masks = [...'abcdefg'].map((secret) => ({ type: 'mask', secret, at: 1 }));
  for (const mask of masks) await first.save([mask]);
  expect(parts().filter((name) => name.startsWith('journal')).length).toBeLessThan(4);

  const second = await runner(2);
  expect(second.store.events).toEqual([start, ...masks]);
  await second.save([
    { type: 'node_end', node: 'plan', status: 'succeeded', output: 7, log: 'chatter', latency_ms: 1, at: 2 },
    { type: 'run_end', status: 'succeeded', resumable: false, outputs: { a: 1 }, at: 3 },
  ]);
  expect(parts()).toEqual(['journal-0', 'manifest']);
  const { store } = await runner(3);
  const record = RunRecord.of(store.events);
  expect([record.status, record.outputs, record.nodeOutputs()]).toEqual(['succeeded', { a: 1 }, { plan: 7 }]);
  expect(record.node('plan').log).toBeUndefined();

  store.startOver();
  store.append([start]);
  await store.save({ record: RunRecord.of([start]), patterns: [], pinned: [] });
  expect((await runner(4)).store.events).toEqual([start]);
});

test('a run that is over keeps no files, and one that can resume does', async () => {
  const { runner, parts } = job();
  const first = await runner(1);
  await first.work('echo 1 > made');
  await first.save([start, { type: 'run_end', status: 'failed', resumable: true, at: 2 }]);
  expect(parts()).toContain('data-0');
  await first.save([{ type: 'run_end', status: 'rejected', resumable: false, at: 3 }]);
  expect(parts()).toEqual(['journal-0', 'manifest']);
});

test('a sweep deletes only the checkpoints of other runs that are too old', async () => {
  const { runner, remote, refs } = job();
  const tree = git(remote, ['mktree'], { input: '' });
  const ages = {
    'graphgate/1/a': 40,
    'graphgate/2/a': 29,
    'graphgate/500/a': 40,
    'graphgate/notes': 40,
    'heads/old': 40,
  };
  for (const [ref, days] of Object.entries(ages)) {
    const env = { GIT_COMMITTER_DATE: `${Math.floor(Date.now() / 1000) - days * 86400} +0000` };
    git(remote, ['update-ref', `refs/${ref}`, git(remote, ['commit-tree', '-m', ref, tree], { env })]);
  }
  const { store, notes } = await runner(1);
  await store.sweep();
  expect(notes).toEqual([]);
  expect(refs()).toEqual(
    Object.keys(ages)
      .slice(1)
      .map((ref) => `refs/${ref}`),
  );
});

import { runAction } from '../support/action.js';
import { gatedBranches, reviewLoop } from '../support/flows.js';
import { fakeGitHub } from '../support/github/index.js';
import { spec } from '../support/spec.js';
import { Workspace, eventually, heldUntil } from '../support/workspace.js';
import { DurableJob, effect, ends, graphOf, noted } from './attempts.js';

const held = `touch "$OUTSIDE/held"; ${heldUntil('"$OUTSIDE/go"')}`;

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

async function crash(job) {
  const attempt = job.attempt();
  await eventually(() => job.outside.has('held'));
  attempt.child.kill('SIGKILL');
  job.outside.write('go', '');
  await attempt;
}

test('a gate in a loop asks anew on each pass, and no decision counts twice', async () => {
  const job = new DurableJob(hub, reviewLoop(noted));
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/reject review too long');
  await ends(job.rerun(), 'suspended');
  await ends(job.rerun(), 'suspended');
  expect(job.states()).toEqual(['rejected', 'suspended']);
  hub.say('alice', '/approve review');
  const { summary } = await ends(job.rerun(), 'succeeded');
  expect(job.trace()).toEqual(['draft', 'draft', 'publish']);
  expect(summary).toContain('| revise | 2 of at most 3 | met |');
});

test('/abort ends the run from inside a loop', async () => {
  const job = new DurableJob(hub, reviewLoop(noted));
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/abort review');
  await ends(job.rerun(), 'cancelled');
  expect([job.trace(), job.states()]).toEqual([['draft'], ['aborted']]);
});

test('the request of a branch that is stopped is withdrawn', async () => {
  const job = new DurableJob(hub, gatedBranches(noted, 'any'));
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/approve other');
  const { summary } = await ends(job.rerun(), 'succeeded');
  const states = Object.fromEntries(job.requests().map(({ request }) => [request.gate, request.state]));
  expect([job.trace(), states]).toEqual([['fork', 'ship'], { legal: 'withdrawn', other: 'approved' }]);
  expect(summary).toMatch(/### Route taken[^]*parallel group[^]*the join was met[^]*### Evaluation/);
});

test('a run that fails before its gate does not say that it skipped the gate', async () => {
  const job = DurableJob.onPush(hub, gatedBranches('exit 1', 'all'));
  const { messages, summary } = await ends(job.attempt(), 'failed');
  expect(JSON.stringify(hub.seen(({ line }) => line.includes('/statuses/')))).not.toContain('and skipped');
  expect(messages('error')).toContainEqual(expect.stringMatching(/^"fork" failed: /));
  expect(summary).toContain('(classified as terminal)');
});

test('a resume that ends at once has the files for its finally nodes', async () => {
  const nodes = {
    build: { run: 'echo lease-7 > lease' },
    review: { after: 'build', approval: {} },
    tidy: { run: 'cat lease >> "$OUTSIDE/trace"' },
  };
  const job = new DurableJob(hub, graphOf(nodes, { finally: ['tidy'] }));
  await ends(job.attempt(), 'suspended');
  hub.push('beef1234'.repeat(5));
  await ends(job.rerun(), 'superseded');
  expect(job.trace()).toEqual(['lease-7']);
});

test('after a kill, /retry names the item that was cut off', async () => {
  const run = `echo "$ITEM" >> "$OUTSIDE/trace"; if [ $ITEM = b ]; then ${held}; fi`;
  const send = { for_each: ['a', 'b', 'c'], max_parallel: 1, env: { ITEM: '${{ item }}' }, ...effect(run) };
  const job = new DurableJob(hub, graphOf({ send }));
  await crash(job);
  await ends(job.rerun(), 'suspended');
  hub.say('alice', '/retry send[1]');
  await ends(job.rerun(), 'succeeded');
  expect(job.trace()).toEqual(['a', 'b', 'b', 'c']);
});

test('after a kill, /assume-done names the compensation that was cut off', async () => {
  const undone = (name, more = '') => ({
    ...effect('true'),
    compensate: { run: `echo undo-${name} >> "$OUTSIDE/trace"; ${more}` },
  });
  const nodes = {
    first: undone('first', 'echo stuck; exit 4'),
    second: { after: 'first', ...undone('second', held) },
    third: { after: 'second', run: 'exit 1' },
  };
  const job = new DurableJob(hub, graphOf(nodes));
  await crash(job);
  await ends(job.rerun(), 'suspended');
  hub.say('alice', '/assume-done second:compensation');
  const { messages, summary } = await ends(job.rerun(), 'failed');
  expect(job.trace()).toEqual(['undo-second', 'undo-first']);
  expect(messages('error')).toContainEqual(expect.stringMatching(/^"first:compensation" failed: .*4/));
  expect(summary).toMatch(
    /### Compensations[^]*second:compensation \| ✅[^]*#### first:compensation[^]*stuck/,
  );
});

test('a failed item is an error, and a failure that a later pass got over is a warning', async () => {
  const nodes = {
    flaky: { run: 'test -e tried || { touch tried; exit 1; }' },
    each: {
      after: 'flaky',
      for_each: [0, 3, 0],
      max_parallel: 1,
      env: { CODE: '${{ item }}' },
      run: 'echo "with $CODE"; exit "$CODE"',
    },
  };
  const loops = {
    again: { nodes: ['flaky'], exit_when: "nodes.flaky.status == 'succeeded'", max_iterations: 2 },
  };
  const { messages, summary } = await runAction(new Workspace({ nodes, loops }));
  expect(messages('error')).toEqual([expect.stringMatching(/^"each\[1\]" failed: /)]);
  expect(messages('warning')).toEqual([expect.stringMatching(/^"flaky" failed on an earlier visit/)]);
  expect(summary).toMatch(/3 items: 1 succeeded, 1 failed, 1 [^]*with 3/);
});

test('a failure that a route recovered from is a warning', async () => {
  const nodes = { fast: { run: 'exit 1', on_failure: 'slow' }, slow: { run: 'true' } };
  const { code, messages } = await runAction(
    new Workspace(spec({ nodes, edges: ['fast > done', 'slow > done'] })),
  );
  expect([code, messages('error')]).toEqual([0, []]);
  expect(messages('warning')).toContainEqual(expect.stringMatching(/^"fast" failed, and the run went on/));
});

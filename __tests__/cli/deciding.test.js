// `approve` and `reject` are for one request of one run, and `reject` can take an approval back.
import { setTimeout as sleep } from 'node:timers/promises';
import { reviewLoop } from '../support/flows.js';
import { Workspace, eventually, heldUntil, traced } from '../support/workspace.js';

const release = (nodes = {}, rest = {}) => ({
  ...rest,
  nodes: { review: { approval: {} }, deploy: { after: 'review', run: traced }, ...nodes },
});
const held = `touch held; ${heldUntil('go')}`;

function threePasses() {
  const graph = reviewLoop(traced);
  graph.loops.revise = { nodes: ['draft', 'review'], exit_when: 'loop.iteration == 3', max_iterations: 3 };
  return graph;
}

test('approvals from two shells and a flag open one pass of a loop', async () => {
  const workspace = new Workspace(threePasses());
  await workspace.run(['--suspend']);
  const both = await Promise.all([1, 2].map(() => workspace.cli(['approve', 'review'])));
  expect(both.map(({ code }) => code)).toEqual([0, 0]);
  const { code, json } = await workspace.cliJson(['resume', '--approve', 'review']);
  expect([code, json.loops.revise.passes]).toEqual([3, 2]);
});

test('a flag that is given again after a failure approves one pass', async () => {
  const graph = threePasses();
  graph.nodes.build = { run: 'test -e fixed' };
  graph.nodes.draft.after = 'build';
  const workspace = new Workspace(graph);
  await workspace.run(['--approve', 'review']);
  workspace.write('fixed', '');
  const { code, json } = await workspace.cliJson(['resume', '--approve', 'review']);
  expect([code, json.loops.revise.passes]).toEqual([3, 2]);
});

test('a repeated approval is not kept for a renewal', async () => {
  const nodes = {
    review: { approval: {}, timeout: '1s' },
    deploy: { after: 'review', run: `${traced}; false` },
  };
  const workspace = new Workspace(release(nodes));
  await workspace.run(['--approve', 'review']);
  const repeat = await workspace.cli(['approve', 'review']);
  expect([repeat.code, repeat.stderr]).toEqual([2, expect.stringMatching(/already approved/)]);
  await sleep(1000);
  const { stderr } = await workspace.cliJson(['resume']);
  expect([stderr, workspace.trace()]).toEqual([expect.stringMatching(/waiting|expired/), ['deploy']]);
});

test('runs with different inputs must be told apart, and are named without their secrets', async () => {
  const inputs = { target: { type: 'string' }, key: { type: 'string' } };
  const workspace = new Workspace(release({ hide: { run: 'echo ::add-mask::canary-key-1' } }, { inputs }));
  const ids = [];
  for (const target of ['staging', 'production']) {
    const args = ['--suspend', '--input', `target=${target}`, '--input', 'key=canary-key-1'];
    ids.push((await workspace.run(args)).json.run_id);
  }
  const refusal = await workspace.cli(['approve', 'review']);
  expect(refusal.code).toBe(2);
  expect(refusal.stderr).toMatch(
    new RegExp(`"production".*\\n.*approve review --run ${ids[1]}\\n.*"staging".*\\n.*--run ${ids[0]}`),
  );
  const { stdout } = await workspace.cli(['approve', 'review', '--run', ids[0]]);
  expect(stdout).toContain(`run ${ids[0]} of graph.yml (target="staging", key="***")`);
  expect((await workspace.cli(['resume', '--run', ids[1]])).code).toBe(3);
});

test('a run that can no longer be resumed does not stand in the way', async () => {
  const workspace = new Workspace(release());
  await workspace.run(['--suspend']);
  workspace.write('graph.yml', release({}, { name: 'edited' }));
  const { json } = await workspace.run(['--suspend']);
  expect((await workspace.cli(['approve', 'review'])).stdout).toContain(`Recorded for run ${json.run_id}`);
});

test('a rejection ends a live run before the effects that have not started, and names those that have', async () => {
  const nodes = { migrate: { after: 'review', run: held }, deploy: { after: 'migrate', run: traced } };
  const workspace = new Workspace(release(nodes));
  const running = workspace.run(['--approve', 'review']);
  await eventually(() => workspace.has('held'));
  const { code, stdout } = await workspace.cli(['reject', 'review', '--reason', 'wrong region']);
  workspace.write('go', '');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/taken back[^]*"migrate" has already started/)]);
  const { json } = await running;
  expect([json.status, json.reason, workspace.trace()]).toEqual([
    'rejected',
    expect.stringContaining('wrong region'),
    [],
  ]);
});

test('a rejection ends a run that is suspended at another gate', async () => {
  const nodes = { other: { approval: {} }, deploy: { after: ['review', 'other'], run: traced } };
  const workspace = new Workspace(release(nodes));
  await workspace.run(['--approve', 'review', '--suspend']);
  expect((await workspace.cli(['reject', 'review'])).code).toBe(0);
  const { json } = await workspace.cliJson(['resume']);
  expect([json.status, workspace.trace()]).toEqual(['rejected', []]);
});

test('a rejection keeps a failed effect from running again', async () => {
  const workspace = new Workspace(release({ deploy: { after: 'review', run: `${traced}; false` } }));
  await workspace.run(['--approve', 'review']);
  expect((await workspace.cli(['reject', 'review'])).code).toBe(0);
  const { json } = await workspace.cliJson(['resume']);
  expect([json.status, workspace.trace()]).toEqual(['rejected', ['deploy']]);
  expect((await workspace.cli(['resume'])).stderr).toMatch(/is over/);
});

test('a rejection during the last effect is too late, and both shells are told', async () => {
  const workspace = new Workspace(release({ deploy: { after: 'review', run: held } }));
  const running = workspace.run(['--approve', 'review']);
  await eventually(() => workspace.has('held'));
  const late = await workspace.cli(['reject', 'review']);
  workspace.write('go', '');
  expect([late.code, late.stderr]).toEqual([
    2,
    expect.stringMatching(/too late.*"deploy" has already started/),
  ]);
  const { code, stderr } = await running;
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Warning: "review" was rejected.*too late/)]);
});

test('an effect does not start when the inbox cannot be read', async () => {
  const nodes = {
    wait: {
      after: 'review',
      side_effects: [],
      run: 'for run in .graphgate/runs/*; do echo { > $run/inbox/9.json; done',
    },
    deploy: { after: 'wait', run: traced },
  };
  const workspace = new Workspace(release(nodes));
  const { json } = await workspace.run(['--approve', 'review']);
  expect([json.status, json.reason, workspace.trace()]).toEqual([
    'failed',
    expect.stringMatching(/damaged/),
    [],
  ]);
});

test('a gate that a rejection leads to is asked as usual after an approval is taken back', async () => {
  const nodes = {
    review: { approval: { on_rejected: 'tidy' } },
    deploy: { after: 'review', run: 'false' },
    tidy: { approval: {} },
  };
  const workspace = new Workspace(release(nodes));
  await workspace.run(['--approve', 'review', '--suspend']);
  expect((await workspace.cli(['reject', 'review'])).code).toBe(0);
  const { json, statuses } = await workspace.cliJson(['resume']);
  expect([json.status, statuses.review, statuses.tidy]).toEqual(['suspended', 'rejected', 'waiting']);
});

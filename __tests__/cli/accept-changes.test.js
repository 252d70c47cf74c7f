import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { loadGraph } from '../../src/graph/load.js';
import { compareForResume } from '../../src/session/graph-changes.js';
import { spec } from '../support/spec.js';
import { Workspace, traced } from '../support/workspace.js';

const gated = ({ build, review, deploy, ...rest } = {}) => ({
  ...rest,
  nodes: {
    build: { run: traced, ...build },
    review: { after: 'build', approval: {}, ...review },
    deploy: { after: 'review', run: traced, ...deploy },
  },
});
const typo = { run: 'false' };
const accept = (workspace, ...flags) => workspace.cliJson(['resume', '--accept-changes', ...flags]);

test('an approved gate asks again for a mended node, and later resumes need no flag', async () => {
  const workspace = new Workspace(gated({ deploy: typo }));
  await workspace.run(['--approve', 'review', '--approve', 'review']);
  workspace.write('graph.yml', gated());
  expect((await workspace.cli(['resume'])).stderr).toMatch(/has changed.*--accept-changes/);
  expect([(await accept(workspace)).code, workspace.trace()]).toEqual([3, ['build']]);
  await workspace.cli(['approve', 'review']);
  expect([(await workspace.cli(['resume'])).code, workspace.trace()]).toEqual([0, ['build', 'deploy']]);
});

test('an approval that waits in the inbox does not count, and one given with the flag does', async () => {
  const workspace = new Workspace(gated());
  await workspace.run(['--suspend']);
  await workspace.cli(['approve', 'review']);
  workspace.write('graph.yml', gated({ deploy: { run: 'echo second >> trace' } }));
  expect((await accept(workspace)).code).toBe(3);
  workspace.write('graph.yml', gated({ deploy: { run: 'echo third >> trace' } }));
  expect((await accept(workspace, '--approve', 'review')).code).toBe(0);
  expect(workspace.trace()).toEqual(['build', 'third']);
});

test('an approval given before the gate has asked does not count', async () => {
  const workspace = new Workspace(gated({ build: typo }));
  await workspace.run(['--approve', 'review']);
  workspace.write('graph.yml', gated({ deploy: { env: { TO: 'prod' } } }));
  expect([(await accept(workspace)).code, workspace.trace()]).toEqual([3, ['build']]);
});

test('an edit in a called file renews the gates with work behind them, and no other', async () => {
  const nodes = {
    aside: { approval: {} },
    outer: { approval: {} },
    stack: { after: 'outer', for_each: ['a'], graph: 'inner.yml' },
  };
  const workspace = new Workspace({ nodes }, { 'inner.yml': gated({ deploy: typo }) });
  const approve = (...gates) => gates.flatMap((gate) => ['--approve', gate]);
  expect((await workspace.run(approve('aside', 'outer', 'stack[0].review'))).code).toBe(1);
  workspace.write('inner.yml', gated());
  const { code, statuses } = await accept(workspace, ...approve('outer'));
  expect([code, statuses.aside, statuses['stack[0].review']]).toEqual([3, 'succeeded', 'waiting']);
  expect((await workspace.cli(['resume', ...approve('stack[0].review')])).code).toBe(0);
  expect(workspace.trace()).toHaveLength(2);
});

test('after a commit every gate asks again, whatever was edited', async () => {
  const workspace = new Workspace(gated({ deploy: { run: 'sh deploy.sh' } }), { 'deploy.sh': 'false' });
  const commit = 'git add deploy.sh && git -c user.name=a -c user.email=a@b.c commit -qm edit';
  execSync(`git init -q && ${commit}`, { cwd: workspace.dir });
  await workspace.run(['--approve', 'review']);
  workspace.write('deploy.sh', traced);
  execSync(commit, { cwd: workspace.dir });
  expect([(await accept(workspace)).code, workspace.trace()]).toEqual([3, ['build']]);
  expect((await workspace.cli(['resume', '--approve', 'review'])).code).toBe(0);
});

test('a node in doubt stays in doubt, and its retry needs a new approval', async () => {
  const workspace = new Workspace(gated({ deploy: { run: 'sleep 30', timeout: '100ms' } }));
  await workspace.run(['--approve', 'review']);
  workspace.write('graph.yml', gated());
  const { statuses } = await accept(workspace);
  expect([statuses.review, statuses.deploy]).toEqual(['waiting', 'in_doubt']);
  expect([(await workspace.cli(['resume', '--retry', 'deploy'])).code, workspace.trace()]).toEqual([
    3,
    ['build'],
  ]);
  expect((await workspace.cli(['resume', '--approve', 'review'])).code).toBe(0);
});

test('a Graph Spec asks again too, and has no part to select', async () => {
  const routed = (run) =>
    spec({
      state: { target: { type: 'string', initial: true } },
      nodes: {
        review: { approval: { decision_state: 'verdict', resume_state: ['target'] } },
        deploy: { run },
      },
      edges: [
        { from: 'review', to: 'deploy', when: 'verdict.status == "approved"', reads: ['verdict'] },
        { from: 'review', to: 'failed', default: true },
        'deploy > done',
      ],
    });
  const workspace = new Workspace(routed('false'));
  expect((await workspace.cli(['run', 'graph.yml', '--only', 'deploy'])).stderr).toMatch(/with a Graph Spec/);
  expect((await workspace.run(['--approve', 'review', '--input', 'target=prod'])).code).toBe(1);
  workspace.write('graph.yml', routed(traced));
  expect([(await accept(workspace)).code, workspace.trace()]).toEqual([3, []]);
  expect([(await accept(workspace, '--approve', 'review')).code, workspace.trace()]).toEqual([0, ['deploy']]);
});

test('a refusal leaves the run as it was, and a run without a copy of its graph is refused', async () => {
  const workspace = new Workspace(gated());
  const folder = `.graphgate/runs/${(await workspace.run(['--suspend'])).json.run_id}`;
  const journal = workspace.read(`${folder}/journal.jsonl`);
  const refusal = async () => (await workspace.cli(['resume', '--accept-changes'])).stderr;
  workspace.write('graph.yml', gated({ build: typo }));
  expect(await refusal()).toContain('"build" has succeeded, and has a change to what it runs');
  for (const name of fs.readdirSync(workspace.path(folder)))
    if (name.startsWith('graph-')) fs.rmSync(workspace.path(`${folder}/${name}`));
  expect(await refusal()).toContain('no copy of its graph');
  expect(workspace.read(`${folder}/journal.jsonl`)).toBe(journal);
});

describe('what may change once deploy has started', () => {
  const load = (graph) => loadGraph('graph.yml', JSON.stringify(graph)).graph;
  const compare = (graph) =>
    compareForResume(load(gated()), load(graph), [{ type: 'node_ready', node: 'deploy' }]);

  test.each([
    [{ review: { approval: { allow_self: true } } }, /"review" is a gate/],
    [{ review: { when: 'false' } }, /"review" is a gate/],
    [{ deploy: { after: 'build' } }, /"deploy" has a change to what it comes after/],
    [{ deploy: { idempotent: true } }, /too late for a change to "idempotent"/],
    [{ deploy: { side_effects: [] } }, /too late for a change to "side_effects"/],
    [{ deploy: { for_each: [1] } }, /"for_each", which alters/],
    [{ env: { A: 'b' } }, /the graph has a change to "env"/],
  ])('%j is refused', (edit, message) => expect(() => compare(gated(edit))).toThrow(message));

  test('a new node is refused', () => {
    expect(() => compare({ nodes: { ...gated().nodes, more: typo } })).toThrow(/has gained "more"/);
  });

  test('a description is no edit', () => {
    const edited = gated({ description: 'New.', build: typo, deploy: { description: 'Ships.' } });
    expect(compare(edited)).toEqual(['build']);
  });
});

describe('an edit in front of a gate', () => {
  test.each([
    ['a flag', (workspace) => workspace.run(['--approve', 'review'])],
    [
      'a command',
      (workspace) => workspace.run(['--suspend']).then(() => workspace.cli(['approve', 'review'])),
    ],
  ])('sets aside the early approval of %s, and says so', async (_, approveEarly) => {
    const workspace = new Workspace(gated({ build: typo }));
    await approveEarly(workspace);
    workspace.write('graph.yml', gated());
    const { code, stderr } = await accept(workspace);
    expect([code, workspace.trace()]).toEqual([3, ['build']]);
    expect(stderr).toContain('The unused approval of "review" was given before this change');
    expect((await workspace.cli(['approve', 'review'])).stdout).toContain('Recorded');
    expect([(await workspace.cli(['resume'])).code, workspace.trace()]).toEqual([0, ['build', 'deploy']]);
  });

  test('renews a gate beside it, if what the gate guards comes after the edit', async () => {
    const beside = (build) => gated({ build, review: { after: [] }, deploy: { after: ['build', 'review'] } });
    const workspace = new Workspace(beside({ run: 'sleep 0.3; false' }));
    await workspace.run(['--approve', 'review']);
    workspace.write('graph.yml', beside());
    expect([(await accept(workspace)).code, workspace.trace()]).toEqual([3, []]);
    await workspace.cli(['resume', '--approve', 'review']);
    expect(workspace.trace()).toEqual(['build', 'deploy']);
  });

  test('renews a gate that no edge links to it, since the nodes share their files', async () => {
    const apart = (build) => gated({ build, review: { after: [] }, deploy: { run: 'test -e built' } });
    const workspace = new Workspace(apart({ run: 'sleep 0.3; false' }));
    await workspace.run(['--approve', 'review']);
    workspace.write('graph.yml', apart({ run: 'touch built' }));
    const { code, statuses } = await accept(workspace);
    expect([code, statuses.review]).toEqual([3, 'waiting']);
  });

  test('keeps an early rejection, and takes an approval on the same command line', async () => {
    for (const [early, status] of [
      ['--reject', 'rejected'],
      ['--approve', 'succeeded'],
    ]) {
      const workspace = new Workspace(gated({ build: typo }));
      await workspace.run([early, 'review']);
      workspace.write('graph.yml', gated());
      const flags = early === '--approve' ? [early, 'review'] : [];
      expect((await accept(workspace, ...flags)).json.status).toBe(status);
    }
  });
});

test.each([
  ['asks again if it guards what follows the call', { deploy: { after: 'stack', run: traced } }, 3],
  ['stands if nothing follows the call', {}, 0],
])('a gate beside an edit in a called graph %s', async (_, following, code) => {
  const inner = (build) => ({ fail_fast: false, nodes: { review: { approval: {} }, build } });
  const nodes = { stack: { graph: 'inner.yml' }, ...following };
  const workspace = new Workspace({ nodes }, { 'inner.yml': inner(typo) });
  await workspace.run(['--approve', 'stack.review']);
  workspace.write('inner.yml', inner({ run: 'true' }));
  expect([(await accept(workspace)).code, workspace.trace()]).toEqual([code, []]);
});

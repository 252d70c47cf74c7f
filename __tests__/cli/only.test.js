import { Workspace, traced } from '../support/workspace.js';

const step = (more) => ({ run: traced, ...more });
const graph = {
  concurrency: 1,
  finally: ['tidy'],
  outputs: { url: '${{ fromJSON(nodes.other.outputs.url) }}' },
  loops: { mend: { nodes: ['write', 'judge'], max_iterations: 3, exit_when: 'loop.iteration == 2' } },
  nodes: {
    build: step(),
    review: { after: 'build', approval: {} },
    deploy: { after: 'review', run: `${traced}; test -e mended`, on_failure: 'page' },
    announce: step({ after: 'deploy' }),
    ask: { approval: {} },
    other: step({ after: 'ask', secrets: ['OTHER_KEY'] }),
    write: step(),
    judge: step({ after: 'write' }),
    page: step(),
    tidy: { env: { SEEN: '${{ nodes.other.status }}' }, run: 'echo "tidy-$SEEN$OTHER_KEY" >> trace' },
  },
};

test('a selection needs its gates and no others, keeps handlers and secrets, and outlives a resume', async () => {
  const workspace = new Workspace(graph);
  const env = { OTHER_KEY: 'canary-1234' };
  const unasked = await workspace.cli(['run', 'graph.yml', '--only', 'deploy']);
  expect([unasked.code, unasked.stderr]).toEqual([
    2,
    expect.stringContaining('nobody can decide "review", so'),
  ]);
  expect((await workspace.run(['--only', 'Deploy', '--approve', 'review'], env)).code).toBe(1);
  workspace.write('mended', '');
  const { code, statuses } = await workspace.cliJson(['resume'], env);
  expect([code, statuses.announce, statuses.ask]).toEqual([0, 'skipped', 'skipped']);
  expect(workspace.trace()).toEqual(['build', 'deploy', 'page', 'tidy-skipped', 'deploy', 'tidy-skipped']);
});

test('a member brings its whole loop, and a dry run shows the same', async () => {
  const workspace = new Workspace(graph);
  const only = ['--only', 'write', '--only', 'build'];
  const { stdout } = await workspace.cli(['run', 'graph.yml', '--dry-run', '--json', ...only]);
  const skipped = JSON.parse(stdout).steps.filter(({ outcome }) => outcome === 'skip');
  expect(skipped.map(({ node }) => node).sort()).toEqual(['announce', 'ask', 'deploy', 'other', 'review']);
  const { code, json } = await workspace.run(only);
  expect(code).toBe(0);
  expect(json.nodes.ask.reason).toBe('--only leaves it out');
  expect(workspace.trace().sort()).toEqual(['build', 'judge', 'judge', 'tidy-skipped', 'write', 'write']);
});

test.each([
  ['page', /runs only for a failure/],
  ['biuld', /did you mean "build"/],
  ['call.inner', /Use --only call/],
])('%s cannot be selected', async (name, message) => {
  const nodes = { build: step({ on_failure: 'page' }), page: step(), call: { graph: 'inner.yml' } };
  const workspace = new Workspace({ nodes }, { 'inner.yml': { nodes: { inner: step() } } });
  const { code, stderr } = await workspace.cli(['run', 'graph.yml', '--only', name]);
  expect([code, stderr, workspace.trace()]).toEqual([2, expect.stringMatching(message), []]);
});

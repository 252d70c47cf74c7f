// Pins and doubts with real files and processes.
import { Workspace, eventually, heldUntil, traced } from '../support/workspace.js';

const build = { run: 'mkdir -p dist; echo built > dist/app' };
const approve = ['--approve', 'review'];

test("a pattern in a gate's own files that matches nothing fails it before it asks", async () => {
  const review = { after: 'build', approval: { files: ['dist', 'plan.*', '!dist/*.map'] } };
  const { json, printed } = await new Workspace({ nodes: { build, review } }).run(approve);
  expect([json.status, printed]).toEqual(['failed', expect.stringContaining('no file matches "plan.*" in')]);
  expect(printed).not.toContain('is waiting');
});

test('a run that is killed while a node modifies pinned files resumes with the new pins', async () => {
  const run = `echo signed > dist/app; touch dist/app.sig signing; ${heldUntil('go')}`;
  const workspace = new Workspace({
    nodes: {
      build,
      review: { after: 'build', approval: { files: 'dist' } },
      sign: { after: 'review', side_effects: [], modifies: 'dist/app*', run },
      ship: { after: 'sign', run: 'cat dist/app >> trace' },
    },
  });
  const first = workspace.cli(['run', 'graph.yml', ...approve]);
  await eventually(() => workspace.has('signing'));
  first.child.kill('SIGKILL');
  workspace.write('go', '');
  await first;
  const { json } = await workspace.cliJson(['resume']);
  expect([json.status, workspace.trace()]).toEqual(['succeeded', ['signed']]);
});

test('an effect that leaves output that cannot be read is in doubt', async () => {
  const side_effects = ['bank'];
  const workspace = new Workspace({
    nodes: {
      shell: { side_effects, run: `${traced}; echo nonsense >> "$GITHUB_OUTPUT"` },
      script: { side_effects, script: 'return 1n' },
    },
  });
  await workspace.run();
  const { statuses } = await workspace.cliJson(['resume']);
  expect([statuses, workspace.trace()]).toEqual([{ shell: 'in_doubt', script: 'in_doubt' }, ['shell']]);
});

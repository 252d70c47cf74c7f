import { Workspace } from '../support/workspace.js';

const commit = 'git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m next';

test('a run that commits resumes at its own commit, and at no other', async () => {
  const workspace = new Workspace({
    nodes: {
      bump: { run: `git init -q; ${commit}` },
      first: { after: 'bump', approval: {} },
      second: { after: 'first', approval: {} },
    },
  });
  workspace.write('other.yml', JSON.stringify({ nodes: { move: { run: commit } } }));
  expect((await workspace.cli(['run', 'graph.yml', '--suspend'])).code).toBe(3);
  expect((await workspace.cli(['resume', '--approve', 'first'])).code).toBe(3);
  expect((await workspace.cli(['run', 'other.yml', '--state-dir', 'elsewhere'])).code).toBe(0);
  const moved = await workspace.cli(['resume', '--approve', 'second']);
  expect([moved.code, moved.stderr]).toEqual([2, expect.stringMatching(/began at commit/)]);
});

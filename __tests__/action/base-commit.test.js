import fs from 'node:fs';
import { runAction } from '../support/action.js';
import { Workspace } from '../support/workspace.js';

const gated = 'nodes:\n  review: { approval: {} }\n  ship: { after: review, run: ./ship }\n';

test('on a pull request, the summary says what changed since the base commit', async () => {
  const files = {
    'graphs/a b.yml': gated,
    'graphs/gone.yml': gated,
    'graphs/same.yml': gated,
    'other.yml': gated,
  };
  const workspace = new Workspace(undefined, { ...files, 'graphs/package.json': {} });
  const git = async (...args) =>
    (
      await workspace.spawn('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args])
    ).stdout.trim();
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'base');
  const base = await git('rev-parse', 'HEAD');
  workspace.write('graphs/a b.yml', 'nodes:\n  ship: { run: ./ship <b> }\n');
  workspace.write('graphs/new.yml', 'nodes:\n  mail: { run: x, side_effects: [mail] }\n');
  for (const file of ['graphs/gone.yml', 'graphs/package.json', 'other.yml']) fs.rmSync(workspace.path(file));
  await git('add', '.');
  await git('commit', '-m', 'head');

  const validate = (graph, sha) =>
    runAction(
      workspace,
      { command: 'validate', graph },
      { event: sha ? { pull_request: { base: { sha } } } : {} },
    );
  const [folder, pattern, shallow, push] = await Promise.all([
    validate('graphs', base),
    validate('./graphs/*.{yml,json}', base),
    validate('graphs', 'a'.repeat(40)),
    validate('graphs'),
  ]);
  for (const { code, summary } of [folder, pattern]) {
    expect(code).toBe(0);
    expect(summary).toContain('loosens | gate "review" | removed |');
    expect(summary).toContain('side effect is no longer gated by review');
    expect(summary).toContain('**graphs/gone.yml**: Deleted, and with it the gates review.');
    expect(summary).toContain('**graphs/new.yml**: A new graph.');
    expect(summary).not.toMatch(/same\.yml\*\*|other\.yml|package\.json|<b>/);
  }
  expect(shallow.code).toBe(0);
  expect(shallow.summary).toContain('fetch-depth: 0');
  expect(push.summary).not.toContain('Changes');
});

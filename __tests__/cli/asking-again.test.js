import fs from 'node:fs';
import { Workspace } from '../support/workspace.js';

const graph = {
  nodes: {
    tool: { setup: true, run: 'echo "VERSION=$(cat version)" >> "$GITHUB_ENV"' },
    review: { after: 'tool', approval: { show: '${{ env.VERSION }}' } },
    deploy: { after: 'review', run: 'echo "$VERSION" >> trace' },
  },
};

async function outdated() {
  const workspace = new Workspace(graph);
  fs.writeFileSync(workspace.path('version'), '1');
  await workspace.run(['--suspend']);
  fs.writeFileSync(workspace.path('version'), '2');
  return workspace;
}

const resume = async (workspace, ...flags) =>
  (await workspace.cliJson(['resume', '--suspend', ...flags])).json.status;

test('no approval of the old text opens the request that replaces it', async () => {
  const workspace = await outdated();
  await workspace.cli(['approve', 'review']);
  expect(await resume(workspace, '--approve', 'review')).toBe('suspended');
  expect(await resume(workspace)).toBe('suspended');
  expect(await resume(workspace, '--approve', 'review')).toBe('succeeded');
  expect(workspace.trace()).toEqual(['2']);
});

test('a rejection of the old text stands', async () => {
  const workspace = await outdated();
  await workspace.cli(['reject', 'review']);
  expect(await resume(workspace)).toBe('rejected');
});

import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/transpile.js';
import { Workspace } from '../support/workspace.js';

/** Runs a copy of the example up to its gate, and approves. Returns the copy, and a reader of what it built. */
async function approved(name) {
  const copy = new Workspace();
  fs.cpSync(path.join(root, 'examples', name), copy.path(`examples/${name}`), { recursive: true });
  const started = await copy.cliJson(['run', `examples/${name}/graph.yml`, '--suspend', '--strict']);
  expect([started.code, started.statuses.review]).toEqual([3, 'waiting']);
  expect((await copy.cli(['approve', 'review'])).code).toBe(0);
  return [copy, (file) => copy.read(`.build/${name}/${file}`)];
}

const resume = async (copy) => (await copy.cliJson(['resume'])).json.status;

test('deploy ships the build that was approved', async () => {
  const [copy, built] = await approved('deploy');
  const site = built('site.txt');
  expect([await resume(copy), built('live.txt')]).toEqual(['succeeded', site]);
});

test('plan-apply installs again, and applies the plan that was approved', async () => {
  const [copy, built] = await approved('plan-apply');
  const plan = built('plan');
  fs.rmSync(copy.path('.build/plan-apply/providers'));
  expect([await resume(copy), built('applied')]).toEqual(['succeeded', plan]);
});

test('release resumes a failed publish, and repeats nothing else', async () => {
  const [copy, built] = await approved('release');
  const contents = built('package.txt');
  copy.write('.build/release/outage', '');
  expect(await resume(copy)).toBe('failed');
  fs.rmSync(copy.path('.build/release/outage'));
  expect(await resume(copy)).toBe('succeeded');
  expect([built('drafts'), built('published')]).toEqual([`Notes for ${contents}`, contents]);
});

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { hashFiles } from '../../src/checkpoint/files.js';
import { Workspace } from '../support/workspace.js';

test.each([
  ['nothing', 'absent'],
  ['itself', 'link'],
  ['a path through a file', 'plan/inside'],
])('a link to %s is pinned by where it points', async (_, target) => {
  const workspace = new Workspace(undefined, { plan: 'one' });
  fs.symlinkSync(target, workspace.path('link'));
  const link = createHash('sha256').update(`${target}\0`).digest('hex');
  expect(await hashFiles(workspace.dir, ['l*'])).toEqual({ link });
});

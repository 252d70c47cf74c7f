import fs from 'node:fs';
import { fakeGitHub } from '../support/github/index.js';
import { DurableJob, effect, ends, graphOf } from './attempts.js';

const graph = graphOf({ review: { approval: {} }, deploy: { after: 'review', ...effect() } });

test('a step that is cancelled while it opens its checkpoint says so, and loses nothing', async () => {
  const hub = await fakeGitHub();
  const job = new DurableJob(hub, graph);
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/approve review');

  const held = hub.hold('GET ');
  const opening = job.rerun();
  await held.arrived;
  opening.child.kill('SIGINT');
  expect((await ends(opening, 'cancelled')).summary).toContain('before any node started');
  held.release();
  expect([job.trace(), job.states()]).toEqual([[], ['suspended']]);

  await ends(job.rerun(), 'succeeded');
  expect(job.trace()).toEqual(['deploy']);
});

test('a git that is too old is named as the cause', async () => {
  const job = new DurableJob(await fakeGitHub(), graph);
  job.outside.write('bin/git', '#!/bin/sh\necho git version 2.30.2\n');
  fs.chmodSync(job.outside.path('bin/git'), 0o755);
  const env = { PATH: `${job.outside.path('bin')}:${process.env.PATH}` };
  const { messages } = await ends(job.attempt({}, { env }), 'refused');
  expect(messages('error')).toEqual([expect.stringContaining('git 2.31 or later on PATH, and found 2.30')]);
});

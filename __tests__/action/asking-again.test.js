import fs from 'node:fs';
import { fakeGitHub } from '../support/github/index.js';
import { DurableJob, effect, ends, graphOf } from './attempts.js';

const graph = graphOf({
  tool: { setup: true, run: 'echo "VERSION=$(cat "$OUTSIDE/version")" >> "$GITHUB_ENV"' },
  review: { after: 'tool', approval: { show: 'version ${{ env.VERSION }}' } },
  deploy: { after: 'review', ...effect('echo "$VERSION" >> "$OUTSIDE/trace"') },
});

let hub, job;
beforeEach(async () => {
  hub = await fakeGitHub();
  job = new DurableJob(hub, graph);
  fs.writeFileSync(job.outside.path('version'), '1');
  await ends(job.attempt(), 'suspended');
  fs.writeFileSync(job.outside.path('version'), '2');
});

test('when setup changes what a gate shows, the old approval does not open the new request', async () => {
  hub.say('alice', '/approve review');
  await ends(job.rerun(), 'suspended');
  expect([job.trace(), job.states()]).toEqual([[], ['withdrawn', 'suspended']]);
  const [old, fresh, reply] = hub.ours().map(({ body }) => body);
  expect(old).toMatch(/a new request has replaced it: its .*show.* reads differently/);
  expect(fresh).toContain('version 2');
  expect(reply).toContain('To answer a request that is open now');
  hub.say('alice', '/approve review');
  await ends(job.rerun(), 'succeeded');
  expect(job.trace()).toEqual(['2']);
});

test('a rejection of the old request stands', async () => {
  hub.say('alice', '/reject review not today');
  const { printed } = await ends(job.rerun(), 'rejected');
  expect(printed).toContain('not today');
  expect(job.trace()).toEqual([]);
});

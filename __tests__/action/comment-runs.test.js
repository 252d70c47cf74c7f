import { execFileSync } from 'node:child_process';
import { fakeGitHub } from '../support/github/index.js';
import { Workspace } from '../support/workspace.js';
import { checkoutOf, DurableJob, effect, ends, graphOf } from './attempts.js';

const graph = graphOf({ review: { approval: {} }, deploy: { after: 'review', ...effect() } });

function commitOf(message) {
  const script = `${checkoutOf(message)}; git rev-parse HEAD`;
  return execFileSync('sh', ['-ec', script], { cwd: new Workspace().dir, encoding: 'utf8' }).trim();
}

let hub, job;
beforeEach(async () => {
  hub = await fakeGitHub();
  hub.push(commitOf('head'));
  job = DurableJob.onComment(hub, graph);
});

test.each(['head', 'main'])(
  'a run that checked out %s names that commit, and marks no other',
  async (what) => {
    job.checkout = checkoutOf(what);
    await ends(job.attempt(), 'suspended');
    expect(job.requests()[0].request.commit).toBe(commitOf(what));
    hub.say('alice', '/approve review');
    await ends(job.rerun(), 'succeeded');
    expect(hub.statuses.at(-1).state).toBe('success');
    expect([...new Set(hub.statuses.map(({ sha }) => sha))]).toEqual([commitOf(what)]);
  },
);

test('a re-run that has checked out another commit deploys nothing', async () => {
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/approve review');
  job.checkout = checkoutOf('other');
  await ends(job.rerun(), 'refused');
  expect(job.trace()).toEqual([]);
});

test('a resumed run keeps the base branch that it began with', async () => {
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/approve review');
  hub.threads.get(7).base = 'production';
  const { summary } = await ends(job.rerun(), 'superseded');
  expect(summary).toContain('base moved from main to production');
  expect(job.trace()).toEqual([]);
});

test('a workspace that is no checkout is refused before it asks', async () => {
  job.checkout = 'true';
  expect((await ends(job.attempt(), 'refused')).messages('error')[0]).toContain('actions/checkout');
  expect([hub.ours(), hub.statuses]).toEqual([[], []]);
});

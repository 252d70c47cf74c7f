import { git } from '../checkpoint/git/runners.js';
import { fakeGitHub } from '../support/github/index.js';
import { eventually } from '../support/workspace.js';
import { DurableJob, effect, ends, graphOf } from './attempts.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

const as = 'git -c user.name=t -c user.email=t@example.com';
const stash = `echo 3 > version; ${as} stash -q`;
const release = (folder, more = '') =>
  graphOf({
    bump: {
      run: `git init -q ${folder}; cd ${folder}; echo 2 > version; git add version; ${as} commit -qm bump
        ${as} tag -am two v2; git rev-parse HEAD v2 > "$OUTSIDE/approved"; ${more}`,
    },
    review: { after: 'bump', approval: {} },
    push: {
      after: 'review',
      ...effect(`cd ${folder}; git push -q --tags "$OUTSIDE/remote.git" HEAD:refs/heads/released`),
    },
  });

function expectApprovedWasPushed(job) {
  expect(git(job.remote, ['rev-parse', 'released', 'v2'])).toBe(job.outside.read('approved').trim());
}

test.each(['.', 'site'])(
  'the commit and tag made in %s before a gate are what a new runner pushes',
  async (folder) => {
    const job = new DurableJob(hub, release(folder));
    await ends(job.attempt(), 'suspended');
    expect(hub.ours()[0].body).toContain('The wait outlasts');
    hub.say('alice', '/approve review');
    await ends(job.rerun(), 'succeeded');
    expectApprovedWasPushed(job);
  },
);

test('a run with a stash waits in place', async () => {
  const job = new DurableJob(hub, release('.', stash));
  const attempt = job.attempt();
  await eventually(() => /Cannot suspend.*stash/.test(attempt.printed()));
  expect(hub.ours()[0].body).toContain('The wait ends with');
  hub.say('alice', '/approve review');
  await ends(attempt, 'succeeded');
  expectApprovedWasPushed(job);
});

test('a failed run whose work cannot travel promises no resume, and closes its issue', async () => {
  const graph = release('.', stash);
  graph.nodes.push.run = 'false';
  const job = DurableJob.onPush(hub, graph);
  const attempt = job.attempt();
  await eventually(() => hub.ours().length > 0);
  const [issue] = hub.issues;
  hub.say('alice', '/approve review', { thread: issue.number });
  const { summary } = await ends(attempt, 'failed');
  expect(summary).toMatch(/start a new workflow run.*refused, since.*stash/);
  expect(issue.state).toBe('closed');
  await ends(job.rerun(), 'refused');
});

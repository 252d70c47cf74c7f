import { git } from '../store/git/runners.js';
import { fakeGitHub } from '../support/github/index.js';
import { eventually } from '../support/workspace.js';
import { DurableJob, effect, ends, graphOf } from './attempts.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

const as = 'git -c user.name=t -c user.email=t@example.com';
const release = (folder) =>
  graphOf({
    bump: {
      run: `git init -q ${folder}; cd ${folder}; echo 2 > version; git add version; ${as} commit -qm bump
        ${as} tag -am two v2; git rev-parse HEAD v2 > "$OUTSIDE/approved"`,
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

test('the commit and tag from before a gate are what a new runner pushes', async () => {
  const job = new DurableJob(hub, release('.'));
  await ends(job.attempt(), 'suspended');
  hub.say('alice', '/approve review');
  await ends(job.rerun(), 'succeeded');
  expectApprovedWasPushed(job);
});

test('a run with a repository of its own making waits in place', async () => {
  const job = new DurableJob(hub, release('site'));
  const attempt = job.attempt();
  await eventually(() => /Cannot suspend.*new commits in "site"/.test(attempt.printed()));
  hub.say('alice', '/approve review');
  await ends(attempt, 'succeeded');
  expectApprovedWasPushed(job);
});

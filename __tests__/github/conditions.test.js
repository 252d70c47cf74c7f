import { fakeGitHub, HEAD } from '../support/github/index.js';
import { approvedBy, polls, posted, replies, requests, startRun } from './runs.js';

let hub, job;
beforeEach(async () => {
  hub = await fakeGitHub();
  job = hub.onPullRequest();
});

async function waiting(policy = {}) {
  const run = startRun(job, { review: policy });
  const answer = run.ask();
  await posted(hub);
  return { run, answer };
}

/** The gate stays shut with one reply that matches `why`, until `approval` opens it. */
async function refusedUntil({ answer }, why, approval = () => hub.say('carol', '/approve review')) {
  await hub.until(() => replies(hub).length > 0);
  await polls(hub);
  expect(answer.settled).toBe(false);
  expect(replies(hub).map(({ body }) => body)).toEqual([expect.stringMatching(why)]);
  approval();
  expect(await answer).toMatchObject(approvedBy('carol'));
}

test('only a named approver or team member counts, and strangers get no reply', async () => {
  hub.team('acme/platform', ['carol']);
  const gate = await waiting({ approvers: ['alice', 'acme/platform'] });
  hub.say('stranger', '/approve review');
  hub.say('bob', '/approve review');
  await refusedUntil(gate, /@bob.*Only alice/s);
  expect(requests(hub)[0].body).toContain('@alice, @acme/platform');
});

test('the author cannot approve', async () => {
  const gate = await waiting();
  hub.say('author', '/approve review');
  await refusedUntil(gate, /someone else has to approve/);
});

test('an edited approval does not count', async () => {
  hub.edit(hub.say('alice', 'hello'), '/approve review');
  await refusedUntil(await waiting(), /edited/);
});

test('an approval from before the event does not count', async () => {
  hub.say('alice', '/approve review', { ago: 600_000 });
  await refusedUntil(await waiting(), /before this run/);
});

test.each(['write', 'none'])('nor one from before the attempt, with actions: %s', async (actions) => {
  hub.tokenHas({ actions });
  hub.say('alice', '/approve review', { ago: 30_000 });
  hub.rerun();
  job.env.GITHUB_RUN_ATTEMPT = '2';
  await refusedUntil(await waiting(), /before this run/);
});

test('on a fork, the approval names the commit', async () => {
  hub.pull.fork = true;
  job = hub.onPullRequest();
  const gate = await waiting();
  hub.say('alice', '/approve review');
  await refusedUntil(gate, /name the commit/, () => hub.say('carol', `/approve review ${HEAD.slice(0, 7)}`));
});

test('an early approval counts, unless there is something to see', async () => {
  hub.say('alice', '/approve review', { ago: 5000 });
  await refusedUntil(await waiting({ show: 'the plan' }), /before the request/);
  hub.say('alice', '/approve plain', { ago: 5000 });
  expect(await startRun(job, { plain: {} }).ask('plain')).toMatchObject(approvedBy('alice'));
});

test.each([
  [20_000, 'approved'],
  [0, 'expired'],
])('an approval written %i ms ago, for a gate that expired 10 s ago: %s', async (ago, status) => {
  hub.say('alice', '/approve review', { ago });
  const answer = startRun(job).ask('review', { expiry: -10_000 });
  expect(await answer).toMatchObject({ decision: { status } });
});

test('reviews are requested from those who can give one, and count', async () => {
  hub.person('gone', 'none');
  const { run, answer } = await waiting({ via: ['review'], approvers: ['author', 'gone', 'alice'] });
  await hub.until(() => hub.reviewRequests.length > 0);
  hub.review('alice', 'APPROVED');
  expect(await answer).toMatchObject(approvedBy('alice'));
  expect(hub.reviewRequests.map(({ users }) => users)).toEqual([['alice']]);
  expect(run.warnings).toEqual([expect.stringContaining('gone')]);
});

test('the request shows approvals as they arrive', async () => {
  const { run, answer } = await waiting({ minimum: 2 });
  hub.say('alice', '/approve review');
  await hub.until(() => requests(hub)[0].body.includes('approved by alice (1 of 2)'));
  hub.say('bob', '/approve review');
  expect(await answer).toMatchObject(approvedBy('alice', 'bob'));
  await run.close();
  expect(requests(hub)[0].body).toContain('approved by alice, bob**');
});

test('access is checked again before the gate opens', async () => {
  const { answer } = await waiting({ minimum: 2 });
  hub.say('alice', '/approve review');
  await polls(hub);
  hub.person('alice', 'read');
  hub.say('bob', '/approve review');
  await polls(hub);
  expect(answer.settled).toBe(false);
});

test('a deleted user decides nothing', async () => {
  hub.say('alice', '/reject review');
  hub.deleteUser('alice');
  hub.say('bob', '/approve review');
  expect(await startRun(job).ask()).toMatchObject(approvedBy('bob'));
});

test.each([
  [{ approvers: ['author', 'alice'], minimum: 2 }, /only 1 .* author cannot approve/],
  [{ approvers: ['acme/hidden'] }, /acme\/hidden.*read:org/],
])('a gate that could never open fails at once: %j', async (policy, message) => {
  await expect(startRun(job, { review: policy }).ask()).rejects.toThrow(message);
  expect(hub.ours()).toEqual([]);
});

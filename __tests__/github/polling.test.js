import { fakeGitHub } from '../support/github/index.js';
import { approvedBy, polls, posted, replies, requests, startRun } from './runs.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

async function waiting() {
  const run = startRun(hub.onPullRequest());
  const answer = run.ask();
  await posted(hub);
  return { run, answer };
}

test('an idle gate spends nothing, and a decision takes one poll and the check of its claim', async () => {
  hub.say('stranger', '/approve review');
  const { answer } = await waiting();
  await polls(hub, 2);
  const { spent } = hub;
  await polls(hub, 15);
  expect(hub.spent).toBe(spent);

  const held = hub.hold('GET /issues/7/comments');
  await held.arrived;
  const before = hub.seen('GET /issues/7/comments').length;
  hub.say('alice', '/approve review');
  held.release();
  expect(await answer).toMatchObject(approvedBy('alice'));
  expect(hub.seen('GET /issues/7/comments').length - before).toBe(1);
});

test('a decision is found on the third page', async () => {
  const { answer } = await waiting();
  for (let index = 0; index < 210; index++) hub.say('stranger', 'chatter');
  hub.say('alice', '/approve review');
  expect(await answer).toMatchObject(approvedBy('alice'));
});

test.each([502, 'drop', 403])('failing with %s neither ends a wait nor expires it', async (how) => {
  const run = startRun(hub.onPullRequest(), { first: {}, review: {} });
  run.ask('first');
  await posted(hub);
  const recover = hub.fail('GET /issues/7/comments', { how, times: Infinity });
  await polls(hub, 1);
  hub.say('alice', '/approve review', { ago: 20_000 });
  const answer = run.ask('review', { expiry: -10_000 });
  await polls(hub);
  expect(answer.settled).toBe(false);
  recover();
  expect(await answer).toMatchObject(approvedBy('alice'));
});

test.each(['primary', 'secondary'])('a %s rate limit is waited out', async (kind) => {
  const { answer } = await waiting();
  hub.rateLimit(kind);
  hub.say('alice', '/approve review');
  expect(await answer).toMatchObject(approvedBy('alice'));
  expect(hub.seen(({ status, line }) => status === 403 && line !== 'GET /user')).toHaveLength(1);
});

test('a decision waits while its author’s access cannot be read', async () => {
  const { answer } = await waiting();
  const recover = hub.fail('permission', { how: 403, times: Infinity });
  hub.say('alice', '/approve review');
  await polls(hub);
  expect([answer.settled, replies(hub)]).toEqual([false, []]);
  recover();
  expect(await answer).toMatchObject(approvedBy('alice'));
});

test('a post that seems to fail is not made twice', async () => {
  hub.fail('POST /issues/7/comments', { afterEffect: true, times: 2 });
  hub.say('author', '/approve review');
  await waiting();
  await polls(hub, 8);
  expect([requests(hub).length, replies(hub).length]).toEqual([1, 1]);
});

test('with a read-only token the log says what to type', async () => {
  hub.readOnlyToken();
  const run = startRun(hub.onPullRequest());
  const answer = run.ask();
  await polls(hub);
  expect(run.notes.join()).toMatch(/pull\/7\n {2}\/approve release\/review/);
  hub.say('alice', '/approve release/review');
  expect(await answer).toMatchObject(approvedBy('alice'));
  await run.close();
  expect(run.warnings).toEqual([
    expect.stringContaining('statuses: write'),
    expect.stringContaining('pull-requests: write'),
  ]);
});

test('a token that cannot read fails the gate with the lines to add', async () => {
  hub.tokenHas({ 'pull-requests': 'none' });
  await expect(startRun(hub.onPullRequest()).ask()).rejects.toThrow(/permissions:\n.*pull-requests: read/s);
});

test('a deleted request is posted again', async () => {
  const { answer } = await waiting();
  hub.deleteComment(requests(hub)[0]);
  await posted(hub);
  await polls(hub);
  hub.say('alice', '/approve review');
  expect(await answer).toMatchObject(approvedBy('alice'));
  expect(requests(hub)).toHaveLength(1);
});

test('text from nodes is redacted, stays text and is cut to fit', async () => {
  const run = startRun(hub.onPullRequest());
  run.redactor.add('hunter2');
  run.ask('review', {
    message: '@everyone hunter2',
    show: `\`\`\`\n/approve review\n${'x'.repeat(99_000)}end`,
  });
  await posted(hub);
  const [{ body }] = requests(hub);
  expect(body).not.toMatch(/hunter2|@everyone/);
  expect(body).toMatch(/\/approve review\n.*characters cut.*xend/s);
  expect(body).toMatch(/````text\n.*\n````\n\n_Cut to fit. \[The log\]/s);
  await polls(hub, 1);
  expect(run.notes.join()).toContain('xend');
});

test('closing gives up on a GitHub that does not answer', async () => {
  const { run } = await waiting();
  hub.before('.', () => new Promise(() => {}));
  await run.close('cancelled', undefined, 200);
  expect(run.warnings).toEqual([expect.stringContaining('did not answer in time')]);
});

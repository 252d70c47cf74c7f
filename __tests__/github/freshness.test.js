import { fakeGitHub } from '../support/github/index.js';
import { approvedBy, polls, posted, requests, startRun } from './runs.js';

const NEXT = 'b2'.repeat(20);
let hub;
beforeEach(async () => {
  hub = await fakeGitHub();
});

const older = () => startRun(hub.onPush());
const newer = (name) =>
  startRun(hub.onPush({ run: hub.startRun({ id: 56, head: NEXT }) }), undefined, { name });
const skip = { type: 'node_skip', node: 'review', status: 'skipped' };

test.each([
  ['the head moves', () => hub.push(NEXT), 'superseded', /head moved/],
  ['the pull request is closed', () => hub.close(), 'cancelled', /was closed/],
  ['someone aborts', () => hub.say('bob', '/abort review no'), 'cancelled', /aborted by bob: no/],
])('an approval opens nothing when %s', async (_, act, ending, reason) => {
  const run = startRun(hub.onPullRequest());
  const answer = run.ask();
  await posted(hub);
  act();
  hub.say('alice', '/approve review');
  expect(await answer).toEqual({ ending, reason: expect.stringMatching(reason) });
  await run.close(ending);
  expect(requests(hub)[0].body).toMatch(reason);
});

test('a push during the claim supersedes the run', async () => {
  hub.before('PATCH /issues/comments', () => hub.push(NEXT), { times: 1 });
  const answer = startRun(hub.onPullRequest()).ask();
  hub.say('alice', '/approve review');
  expect(await answer).toMatchObject({ ending: 'superseded' });
});

test('the run of a new head marks the request that a dead run left', async () => {
  const dead = startRun(hub.onPullRequest());
  dead.ask();
  await posted(hub);
  const { body } = requests(hub)[0];
  await dead.close('cancelled');
  requests(hub)[0].body = body;
  hub.push(NEXT);
  const answer = startRun(hub.onPullRequest({ run: hub.startRun({ id: 56, head: NEXT }) })).ask();
  await posted(hub, 2);
  hub.say('alice', '/approve review');
  expect(await answer).toMatchObject(approvedBy('alice'));
  expect(requests(hub)[0].body).toContain('superseded');
});

test.each([
  ['a push', () => hub.onPush()],
  ['a closed pull request', () => (hub.close(), hub.onPullRequest())],
])('the run of %s opens one issue, idles for free, and closes it', async (_, job) => {
  hub.fail('POST /issues$', { afterEffect: true });
  const run = startRun(job());
  const answer = run.ask();
  await posted(hub);
  await polls(hub, 3);
  const { spent } = hub;
  await polls(hub, 26);
  expect(hub.spent).toBe(spent);
  hub.say('alice', '/approve review', { thread: 100 });
  expect(await answer).toMatchObject(approvedBy('alice'));
  await run.close();
  expect(hub.issues.map(({ state }) => state)).toEqual(['closed']);
});

test('without leave to open an issue, the gate fails with the line to add', async () => {
  hub.tokenHas({ issues: 'read' });
  await expect(older().ask()).rejects.toThrow('issues: write');
});

describe.each([
  ['reaches', (run) => (run.ask(), hub.until(() => requests(hub).some(({ body }) => body.includes(NEXT))))],
  ['skips', (run) => (run.observe(skip), run.close())],
])('a newer run that %s the gate', (_, pass) => {
  test('supersedes one that waits there', async () => {
    const answer = older().ask();
    await posted(hub);
    await pass(newer());
    expect(await answer).toMatchObject({ ending: 'superseded' });
  });

  test('supersedes one that comes later', async () => {
    await pass(newer());
    expect(await older().ask()).toEqual({ ending: 'superseded', reason: expect.stringContaining('run 56') });
  });

  test('leaves alone a run of another name', async () => {
    const answer = older().ask();
    await posted(hub);
    await pass(newer('docs'));
    hub.say('alice', '/approve review', { thread: 100 });
    expect(await answer).toMatchObject(approvedBy('alice'));
  });
});

test.each([
  ['before', true],
  ['after', false],
])("a superseded run that began %s a newer one on its commit leaves that one's status", async (_, first) => {
  let run = first && older();
  const early = run && run.ask();
  if (first) await posted(hub);
  const next = startRun(hub.onPush({ run: hub.startRun({ id: 56 }) }));
  next.observe(skip);
  await next.close();
  run ||= older();
  expect(await (early || run.ask())).toMatchObject({ ending: 'superseded' });
  await run.close('superseded');
  expect(hub.statuses.at(-1)).toMatchObject({
    state: 'success',
    target_url: expect.stringContaining('/56/'),
  });
});

test('a rejection that closes the issue is a rejection', async () => {
  const answer = older().ask();
  await posted(hub);
  hub.say('alice', '/reject review no', { thread: 100 });
  hub.close(100);
  expect(await answer).toMatchObject({ decision: { status: 'rejected', reason: 'no' } });
});

test('an issue that was closed between two gates gives way to a new one', async () => {
  const run = startRun(hub.onPush(), { a: {}, b: {} });
  const first = run.ask('a');
  await posted(hub);
  hub.say('alice', '/approve a', { thread: 100 });
  await first;
  hub.close(100);
  const second = run.ask('b');
  await posted(hub, 2);
  hub.say('alice', '/approve b', { thread: 101 });
  expect(await second).toMatchObject(approvedBy('alice'));
});

test('without a pull request, reviews are not offered, and a gate that needs one fails', async () => {
  const run = startRun(hub.onPush(), { only: { via: ['review'] }, both: { via: ['comment', 'review'] } });
  await expect(run.ask('only')).rejects.toThrow('no open pull request');
  run.ask('both');
  await posted(hub);
  expect(requests(hub).map(({ body }) => body)).toEqual([expect.not.stringContaining('A review')]);
});

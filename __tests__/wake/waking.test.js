import { markerLine, readMarker } from '../../src/github/requests/thread.js';
import { fakeGitHub } from '../support/github/index.js';
import { onSchedule, states, suspend, wake } from './scenes.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

const sweep = (pause) => wake(onSchedule(hub), pause);
const comment = (login, text = '/approve review', options) =>
  wake(hub.onComment(hub.say(login, text, options)));

async function suspended(options, start = hub.onPullRequest()) {
  await suspend(start, options);
  hub.finish();
}

function editMarker(change, request = hub.ours()[0]) {
  const marker = readMarker(request.body);
  change(marker);
  request.body = request.body.replace(/.*/, markerLine(marker));
}

test('an unrelated comment costs one request', async () => {
  await comment('alice', 'Nice work');
  expect(hub.requests.map(({ line }) => line)).toEqual(['GET /issues/7/comments']);
});

test('it waits for enough approvals, and answers what does not count once', async () => {
  await suspended({ policy: { minimum: 2 } });
  for (const login of ['author', 'stranger', 'alice']) await comment(login);
  await sweep();
  expect([hub.reruns, hub.ours().slice(1)]).toMatchObject([
    [],
    [{ body: expect.stringContaining('@author') }],
  ]);
  await comment('bob');
  expect(hub.reruns).toEqual([hub.run.attempts[0].jobs[0].id]);
});

test.each([
  ['a rejection', {}, () => hub.say('alice', '/reject review')],
  ['an abort', {}, () => hub.say('alice', '/abort review')],
  ['a review', { policy: { via: ['review'] } }, () => hub.review('alice', 'APPROVED')],
  ['the expiry', {}, () => editMarker(({ request }) => (request.expiresAt = Date.now()))],
  ['a closed pull request, which its run no longer lists', {}, () => (hub.close(), (hub.run.pulls = []))],
  ['/retry', { gates: [], doubt: 'deploy' }, () => hub.say('alice', '/retry deploy')],
  ['two gates', { gates: ['a', 'b'] }, () => hub.say('alice', '/approve a\n/approve b')],
])('%s: one re-run, and none before', async (_, options, act) => {
  await suspended(options);
  await sweep();
  expect(hub.reruns).toEqual([]);
  act();
  await Promise.all([sweep(), sweep()]);
  hub.finish();
  await sweep();
  expect(hub.reruns).toHaveLength(1);
});

test('a closed thread does not wake a doubt', async () => {
  await suspended({ gates: [], doubt: 'deploy' });
  hub.close();
  await sweep();
  expect(hub.reruns).toEqual([]);
});

test('a re-run that died before resuming is tried again later', async () => {
  await suspended();
  await comment('alice');
  hub.finish();
  const [request] = hub.ours();
  request.body = request.body.replace(/at=\d+/, `at=${Date.now() - 660_000}`);
  await sweep();
  expect([hub.reruns[1], request.body]).toEqual([
    hub.run.attempts[1].jobs[0].id,
    expect.stringContaining('tries=2'),
  ]);
});

test('a job that suspends again is re-run only for a new decision', async () => {
  const start = hub.onPullRequest();
  await suspended({}, start);
  hub.say('alice', '/approve review');
  hub.advance(5000);
  await sweep();
  hub.person('alice', 'read');
  await suspended({}, { ...start, env: hub.onPullRequest().env });
  hub.person('alice', 'write');
  await sweep();
  expect(hub.reruns).toHaveLength(1);
  await comment('bob');
  expect(hub.reruns).toHaveLength(2);
});

test.each([403, 502])('a re-run answered with %s is not counted as done', async (how) => {
  await suspended();
  hub.fail('POST /actions', { how });
  expect(await comment('alice')).toMatchObject({
    warnings: [expect.stringContaining('scheduled')],
    failures: [],
  });
  await sweep();
  expect(hub.reruns).toHaveLength(1);
});

test("a run that GitHub will never re-run is reported in GitHub's words", async () => {
  await suspended();
  hub.run.unrepeatable = true;
  expect((await comment('alice')).warnings).toEqual([
    'Run 55 was not re-run: GitHub answered 403 (Jobs in this workflow run cannot be re-run).',
  ]);
});

test('two suspended jobs of one run both get their turn', async () => {
  const run = hub.startRun({ jobs: ['eu', 'us'] });
  for (const job of ['eu', 'us']) await suspend(hub.onPullRequest({ run, job }), { name: job });
  hub.finish({ run });
  hub.say('alice', '/approve eu/review\n/approve us/review');
  await sweep(async () => (hub.finish({ run }), true));
  expect(hub.reruns).toEqual([run.attempts[0].jobs[0].id, run.attempts[1].jobs[1].id]);
});

test('a stale request is marked, with no re-run', async () => {
  await suspended();
  hub.push('9'.repeat(40));
  await comment('alice');
  expect([hub.reruns, states(hub)]).toEqual([[], ['superseded']]);
});

test("a run's own issue wakes it, unless a newer run has reached the gate", async () => {
  const newer = hub.startRun();
  await suspended({}, hub.onPush());
  const [request] = hub.ours();
  const before = request.body;
  await suspend(hub.onPush({ run: newer }));
  hub.finish({ run: newer });
  // As if the newer run had not been able to mark it.
  request.body = before;
  hub.issues[0].state = 'open';
  for (const { number } of hub.issues) await comment('alice', undefined, { thread: number });
  expect(hub.reruns).toEqual([newer.attempts[0].jobs[0].id]);
  expect([states(hub)[0], hub.issues[0].state]).toEqual(['superseded', 'closed']);
});

test.each([
  ['another pull request', { pulls: [8] }],
  ['another commit', { pulls: [], head: '9'.repeat(40) }],
  ['a push', { event: 'push' }],
  ['a later comment', { event: 'issue_comment', ago: -5000 }],
])('a marker edited to name the run of %s re-runs nothing', async (_, details) => {
  await suspended();
  const run = hub.startRun(details);
  hub.finish({ run });
  editMarker(({ origin }) => (origin.workflowRun = run.id));
  expect((await comment('alice')).warnings).toEqual([expect.stringContaining('does not belong')]);
  expect(hub.reruns).toEqual([]);
});

test("a person's copy of a request is not ours", async () => {
  await suspended();
  hub.ours()[0].user = 'bob';
  await comment('alice');
  expect(hub.reruns).toEqual([]);
});

test.each([
  ['30 days', () => (hub.run.createdAt -= 31 * 86_400_000)],
  ['50 times', () => Array.from({ length: 50 }, () => (hub.rerun(), hub.finish()))],
])("GitHub's limit of %s is told once", async (limit, age) => {
  await suspended();
  age();
  await comment('alice');
  await comment('bob');
  expect(hub.ours().slice(1)).toMatchObject([
    { body: expect.stringContaining(limit) },
    { body: expect.stringMatching(/@bob.*already withdrawn/s) },
  ]);
  expect([hub.reruns, states(hub)]).toEqual([[], ['withdrawn']]);
});

test('one bad thread does not stop the rest', async () => {
  await suspended();
  hub.openPull({ number: 8 });
  const run = hub.startRun({ pulls: [8] });
  await suspend(hub.onPullRequest({ run, number: 8 }));
  hub.finish({ run });
  for (const thread of [7, 8]) hub.say('alice', '/approve review', { thread });
  hub.fail('GET /pulls/7', { how: 422 });
  expect((await sweep()).failures).toEqual([expect.stringContaining('#7')]);
  expect(hub.reruns).toEqual([run.attempts[0].jobs[0].id]);
});

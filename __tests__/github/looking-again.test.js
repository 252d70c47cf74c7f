// The look before each side effect, and what the thread says afterwards.
import { DurableJob, effect, ends, graphOf, noted } from '../action/attempts.js';
import { fakeGitHub } from '../support/github/index.js';
import { onSchedule, suspend, wake } from '../wake/scenes.js';
import { approvedBy, polls, posted, replies, requests, startRun } from './runs.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

async function approved(job = hub.onPullRequest(), gates = { review: {} }) {
  const run = startRun(job, gates);
  const answer = run.ask();
  await posted(hub);
  run.thread = requests(hub)[0].thread;
  hub.say('alice', '/approve review', { thread: run.thread });
  const approval = { ...(await answer), request: answer.request };
  return Object.assign(run, { look: () => run.confirm([approval]) });
}

const cancelStep = () => (hub.run.attempts[0].jobs[0].steps = [{ conclusion: 'cancelled' }]);

test.each([
  [
    'a rejection',
    () => hub.say('bob', '/reject review no'),
    { revoked: 'review', decision: { by: ['bob'] } },
  ],
  ['an abort', () => hub.say('bob', '/abort review'), { ending: 'cancelled' }],
  ['another base', () => (hub.pull.base = 'release'), { ending: 'superseded' }],
  ['another head', () => hub.push('b2'.repeat(20)), { ending: 'superseded' }],
  ['a cancelled run', () => hub.finish({ conclusion: 'cancelled' }), { interrupted: /cancelled/ }],
  ['a cancelled step', cancelStep, { interrupted: /cancelled/ }],
])('%s keeps an effect from starting', async (_, act, veto) => {
  const run = await approved();
  act();
  const found = await run.look();
  if (veto.interrupted) expect(found.interrupted).toMatch(veto.interrupted);
  else expect(found).toMatchObject(veto);
});

test("an effect's own push does not stop the next one, and looking again spends nothing", async () => {
  const run = await approved();
  expect(await run.look()).toBeUndefined();
  hub.push('b2'.repeat(20));
  expect(await run.look()).toBeUndefined();
  const { spent } = hub;
  expect([await run.look(), hub.spent]).toEqual([undefined, spent]);
});

test.each(['GET /issues/7/comments', 'permission'])('while %s fails, the effect waits', async (match) => {
  const run = await approved();
  const recover = hub.fail(match, { times: Infinity });
  hub.say('bob', '/reject review');
  const look = run.look();
  await polls(hub);
  recover();
  expect(await look).toMatchObject({ revoked: 'review' });
});

test('a rejection on an issue that the run has left still counts', async () => {
  const run = await approved(hub.onPush(), { review: {}, owner: {} });
  hub.close(run.thread);
  const owner = run.ask('owner');
  await posted(hub, 2);
  hub.say('bob', '/reject review', { thread: run.thread });
  expect(await owner).toMatchObject({ revoked: 'review' });
});

test('a rejection that comes too late gets one reply', async () => {
  const run = await approved();
  run.effectsAhead = false;
  hub.say('bob', '/reject review');
  await hub.until(() => replies(hub).length > 0);
  await run.close();
  await wake(hub.onComment(hub.comments.at(-1)));
  expect(replies(hub).map(({ body }) => body)).toEqual([expect.stringMatching(/@bob.*too late/s)]);
});

test('a comment whose times differ counts if GraphQL says that it was never edited', async () => {
  const run = startRun(hub.onPullRequest());
  hub.say('alice', '/approve review').updatedAt += 1000;
  expect(await run.ask()).toMatchObject(approvedBy('alice'));
});

test('a newer run of the same job on the same commit takes the place of one that waits', async () => {
  const older = startRun(hub.onPullRequest()).ask();
  await posted(hub);
  const newer = startRun(hub.onPullRequest({ run: hub.startRun({ id: 56 }) })).ask();
  expect(await older).toMatchObject({ ending: 'superseded' });
  hub.say('alice', '/approve review');
  expect(await newer).toMatchObject(approvedBy('alice'));
});

test('a suspended request names its run once another run has asked at the same gate', async () => {
  await suspend(hub.onPullRequest(), { name: 'staging' });
  expect(hub.ours()[0].body).toContain('/approve review');
  await suspend(hub.onPullRequest({ run: hub.startRun({ id: 56 }) }), { name: 'production' });
  expect(hub.ours().map(({ body }) => body.match(/^\/\w+ .*/gm))).toEqual([
    ['/approve staging/review', '/reject staging/review'],
    ['/approve production/review', '/reject production/review'],
  ]);
});

test('a long reason for the ending is masked before it is cut, and keeps both ends', async () => {
  const run = await approved();
  const secret = 'Zq7'.repeat(200);
  run.redactor.add(secret);
  await run.close('failed', `"deploy" failed: ${secret} ${'and so on '.repeat(80)}at last`);
  expect(hub.ours()[0].body).toMatch(/"deploy" failed.*characters cut.*at last/);
  expect(hub.ours()[0].body).not.toContain('Zq7Zq7');
});

describe('across attempts', () => {
  const shown = () => hub.ours()[0].body;

  test('wake re-runs a suspended job for the rejection of a gate that it has passed', async () => {
    const gates = { security: { approval: {} }, owner: { approval: {} } };
    const job = DurableJob.onPullRequest(
      hub,
      graphOf({ ...gates, deploy: { after: ['security', 'owner'], run: noted } }),
    );
    hub.say('alice', '/approve security');
    await ends(job.attempt(), 'suspended');
    hub.finish();
    hub.say('alice', '/reject security found a hole');
    await wake(onSchedule(hub));
    expect(hub.reruns).toHaveLength(1);
    await ends(job.attempt(), 'rejected');
    expect([job.trace(), job.states()]).toEqual([[], ['rejected', 'withdrawn']]);
    expect(shown()).toMatch(/rejected by alice: found a hole.*The run was rejected/s);
  });

  test('a request on an issue that was closed says how a re-run ended', async () => {
    const nodes = { review: { approval: {} }, publish: { after: 'review', ...effect('exit 7') } };
    const job = DurableJob.onPush(hub, graphOf(nodes));
    await ends(job.attempt(), 'suspended');
    const thread = hub.issues[0].number;
    hub.say('alice', '/approve review', { thread });
    await ends(job.rerun(), 'failed');
    hub.say('bob', '/reject review', { thread });
    hub.close(thread);
    await ends(job.rerun(), 'rejected');
    expect(shown()).toMatch(/rejected by bob.*The run was rejected/s);
  });

  test('a suspended request shows its last approval while its run is too busy to be re-run', async () => {
    await suspend(hub.onPullRequest());
    await wake(hub.onComment(hub.say('alice', '/approve review')));
    expect(hub.reruns).toEqual([]);
    expect(shown()).toContain('approved by alice (1 of 1)');
  });

  test('the request counts approvals, names the failure, and a rejection stops the re-run', async () => {
    const nodes = {
      review: { approval: { minimum: 2 } },
      publish: { after: 'review', ...effect(`${noted}; exit 7`) },
    };
    const job = DurableJob.onPullRequest(hub, graphOf(nodes));
    await ends(job.attempt(), 'suspended');
    hub.finish();
    await wake(hub.onComment(hub.say('alice', '/approve review')));
    expect(shown()).toMatch(/alice \(1 of 2\).*alice approved at \d{4}.*\/approve review/s);
    hub.say('bob', '/approve review');
    await ends(job.rerun(), 'failed');
    expect(shown()).toMatch(/The run failed: "publish" failed.*bob approved at/s);
    expect(shown()).not.toContain('/approve');

    await wake(hub.onComment(hub.say('carol', '/reject review')));
    expect(hub.ours().at(-1).body).toContain('@carol, your comment is noted');
    await ends(job.rerun(), 'rejected');
    expect(job.trace()).toEqual(['publish']);
  });
});

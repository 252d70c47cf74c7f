import { fakeGitHub } from '../support/github/index.js';
import { approvedBy, polls, posted, replies, requests, startRun } from './runs.js';

let hub, event;
beforeEach(async () => {
  hub = await fakeGitHub();
  ({ event } = hub.onPullRequest());
});

const named = (name) => startRun({ ...hub.onPullRequest({ job: name }), event }, undefined, { name });

test('with two gates waiting, a bare command gets one reply', async () => {
  const run = startRun(hub.onPullRequest(), { east: {}, west: {} });
  const [east, west] = [run.ask('east'), run.ask('west')];
  await posted(hub, 2);
  hub.say('alice', '/approve');
  hub.say('bob', '/approve west');
  expect(await west).toMatchObject(approvedBy('bob'));
  await polls(hub);
  expect([east.settled, replies(hub).length]).toEqual([false, 1]);
});

test('two graphs at gates of one id are told apart by name', async () => {
  const [api, web] = [named('api').ask(), named('web').ask()];
  await hub.until(() => requests(hub).filter(({ body }) => /\/approve \w+\/review/.test(body)).length === 2);
  hub.say('alice', '/approve review');
  hub.say('bob', '/approve web/review');
  expect(await web).toMatchObject(approvedBy('bob'));
  await polls(hub, 10);
  expect([api.settled, replies(hub).length]).toEqual([false, 1]);
});

test('an early command that one run is still claiming opens neither gate once another asks', async () => {
  hub.say('alice', '/approve review', { ago: 5000 });
  const held = hub.hold('PATCH /issues/comments');
  const slow = named('api').ask();
  await held.arrived;
  const other = named('web').ask();
  await posted(hub, 2);
  held.release();
  await polls(hub, 20);
  expect([slow.settled, other.settled, replies(hub).length]).toEqual([false, false, 1]);
});

test('a second round needs a new command', async () => {
  const run = named('api');
  hub.say('alice', '/approve review');
  await run.ask();
  hub.say('carol', '/approve review');
  const again = run.ask('review', { round: 2 });
  await posted(hub, 2);
  await polls(hub);
  expect(again.settled).toBe(false);
  hub.say('bob', '/approve review');
  expect(await again).toMatchObject(approvedBy('bob'));
});

test('asking again for the same request finds its comment', async () => {
  const same = () => startRun(hub.onPullRequest(), undefined, { runId: 'same' });
  const first = same();
  first.ask();
  await posted(hub);
  await first.close('cancelled');
  const answer = same().ask();
  await polls(hub);
  hub.say('alice', '/approve review');
  expect(await answer).toMatchObject(approvedBy('alice'));
  expect(requests(hub)).toHaveLength(1);
});

test('a later attempt withdraws what a killed one left, and repeats no reply', async () => {
  const killed = named('api');
  killed.ask();
  hub.say('author', '/approve review', { ago: 5000 });
  await hub.until(() => replies(hub).length === 1);
  const { body } = requests(hub)[0];
  await killed.close('cancelled');
  requests(hub)[0].body = body;
  hub.rerun();
  named('api').ask();
  await posted(hub, 2);
  await polls(hub);
  expect(requests(hub)[0].body).toContain('withdrawn, as the run started over');
  expect(replies(hub)).toHaveLength(1);
});

test('a marker in a person’s comment is not ours', async () => {
  const first = startRun(hub.onPullRequest(), { other: {} });
  first.ask('other');
  await posted(hub);
  const { body } = requests(hub)[0];
  await first.close('cancelled');
  hub.say('stranger', body);
  const answer = named('web').ask();
  await posted(hub, 2);
  hub.say('alice', '/approve');
  expect(await answer).toMatchObject(approvedBy('alice'));
});

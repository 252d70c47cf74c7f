// What looks like a decision and may not be one.
import { parseCommands } from '../../src/approval/commands.js';
import { fakeGitHub } from '../support/github/index.js';
import { approvedBy, polls, posted, replies, requests, startRun } from './runs.js';

const APPROVE = '/approve review';
let hub;
beforeEach(async () => (hub = await fakeGitHub()));

const ask = (policy = {}) => startRun(hub.onPullRequest(), { review: policy }).ask();
const replied = () => hub.until(() => replies(hub).length > 0);

test('an approval in a review that requests changes neither counts nor hides the objection', async () => {
  const answer = ask({ via: ['comment', 'review'] });
  hub.review('alice', 'CHANGES_REQUESTED', { body: APPROVE });
  expect(await answer).toMatchObject({ decision: { status: 'rejected' } });
  expect(hub.seen('graphql')).toEqual([]);
});

test("an approval in a review's body counts unless it was edited, which is asked once", async () => {
  const answer = ask();
  hub.review('stranger', 'COMMENTED', { body: APPROVE });
  hub.editReview(hub.review('alice', 'COMMENTED', { body: 'hm' }), APPROVE);
  await replied();
  expect(replies(hub)[0].body).toContain('edited');
  hub.review('bob', 'APPROVED', { body: APPROVE });
  expect(await answer).toMatchObject(approvedBy('bob'));
  expect(hub.seen('graphql')).toHaveLength(2);
});

test('while GraphQL fails the approval waits, and on a server without it, it counts', async () => {
  const recover = hub.fail('graphql', { times: Infinity });
  const answer = ask();
  hub.review('alice', 'COMMENTED', { body: APPROVE });
  await hub.answered('graphql', 4);
  expect(answer.settled).toBe(false);
  recover();
  hub.fail('graphql', { how: 404, times: Infinity });
  expect(await answer).toMatchObject(approvedBy('alice'));
});

test('when the event names no head, an early approval has to name the commit', async () => {
  const job = hub.onComment(hub.say('carol', '/deploy', { ago: 30_000 }));
  hub.say('alice', APPROVE, { ago: 5000 });
  hub.say('bob', `${APPROVE} b2b2b2b`, { ago: 5000 });
  hub.push('b2'.repeat(20));
  expect(await startRun(job).ask()).toMatchObject(approvedBy('bob'));
});

test("a comment with our marker is no command, even a person's", async () => {
  const answer = ask();
  hub.say('alice', `<!-- graphgate:e30= -->\n\n${APPROVE}`);
  hub.say('bob', APPROVE);
  expect(await answer).toMatchObject(approvedBy('bob'));
});

test("a node's text gives no command, and colours hide no secret", async () => {
  const show = 'hunter\x1b[01;31m\x1b[K2secret hunter\x1b\x1b[m[m2secret';
  const run = startRun(hub.onPullRequest(), { review: { show } });
  run.redactor.add('hunter2secret');
  run.ask('review', { message: `${APPROVE} ${show}` });
  await posted(hub);
  const { body } = requests(hub)[0];
  expect(parseCommands(body).filter(({ nearMiss }) => !nearMiss)).toEqual([]);
  expect(body).not.toContain('hunter2secret');
});

test('a claim that GitHub refused opens nothing until it is written', async () => {
  const allow = hub.fail('PATCH /issues/comments', { how: 403, times: Infinity });
  const answer = ask();
  hub.say('alice', APPROVE);
  await polls(hub, 8);
  expect(answer.settled).toBe(false);
  allow();
  expect(await answer).toMatchObject(approvedBy('alice'));
});

test('a rejection is held while its team cannot be read', async () => {
  hub.team('acme/platform', ['bob']);
  const answer = ask({ approvers: ['alice', 'acme/platform'] });
  await posted(hub);
  hub.team('acme/platform', ['bob'], { visible: false });
  hub.say('bob', '/reject review');
  hub.say('alice', APPROVE);
  await polls(hub);
  expect(answer.settled).toBe(false);
  hub.team('acme/platform', ['bob']);
  expect(await answer).toMatchObject({ decision: { status: 'rejected', by: ['bob'] } });
});

test('a request that was refused once is posted later', async () => {
  hub.fail('POST /issues/7/comments', { how: 403 });
  ask();
  await posted(hub);
  expect(hub.seen('GET /issues/7/comments').length).toBeGreaterThan(10);
});

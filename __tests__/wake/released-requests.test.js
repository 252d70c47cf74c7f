// The fixture holds what the code of commit 7887701 posted to the fake GitHub as it suspended. Never regenerate it.
import fs from 'node:fs';
import { jest } from '@jest/globals';
import { fakeGitHub } from '../support/github/index.js';
import { onSchedule, states, waitingJob, wake } from './scenes.js';

const recorded = JSON.parse(
  fs.readFileSync(new URL('../fixtures/requests-7887701.json', import.meta.url), 'utf8'),
);
const hour = 3_600_000;

// The clock starts an hour after the recording. It only moves forward, or Octokit's queue would wait to catch up.
const realNow = Date.now;
let offset = Object.values(recorded)[0].runCreatedAt + hour - realNow();
beforeAll(() => void jest.spyOn(Date, 'now').mockImplementation(() => realNow() + offset));
afterAll(() => jest.restoreAllMocks());

/** Puts a recording on a fake GitHub. */
async function replay(name) {
  const { trigger, options, runCreatedAt, issues, comments } = structuredClone(recorded[name]);
  const hub = await fakeGitHub();
  hub.run.createdAt = hub.run.attempts[0].startedAt = hub.pull.updatedAt = runCreatedAt;
  const { event } = hub[trigger]();
  for (const issue of issues) hub.threads.set(issue.number, issue);
  hub.comments.push(...comments);
  while (hub.nextId() < comments.at(-1).id);
  hub.finish();
  const resume = () => waitingJob({ event, env: hub[trigger]().env }, options);
  return { hub, thread: comments[0].thread, resume };
}

const say = (text) => (hub, thread) => hub.onComment(hub.say('alice', text, { thread }));
const review = (hub) => (hub.review('alice', 'APPROVED'), hub.onPullRequest());
const decision = (status) => ({ decision: { status, by: ['alice'] } });

test.each([
  ['a gate on a pull request', 'approved', say('/approve review'), decision('approved')],
  ['a gate on a pull request', 'rejected', say('/reject review'), decision('rejected')],
  ['a gate that takes reviews', 'approved', review, decision('approved')],
  ["a gate in the run's own issue", 'approved', say('/approve review'), decision('approved')],
  ['a node in doubt', 'resolved', say('/retry deploy'), { action: 'retry', by: ['alice'] }],
])('%s is woken, and settled as %s', async (name, state, decide, answer) => {
  const { hub, thread, resume } = await replay(name);
  await wake(onSchedule(hub));
  expect([hub.reruns, states(hub)]).toEqual([[], ['suspended']]);
  await wake(decide(hub, thread));
  expect(hub.reruns).toHaveLength(1);

  const job = resume();
  expect(await job.answer).toMatchObject(answer);
  await job.close('succeeded');
  expect(states(hub)).toEqual([state]);
});

test('its expiry wakes it', async () => {
  const { hub } = await replay('a gate on a pull request');
  offset += 8 * 24 * hour;
  await wake(onSchedule(hub));
  expect(hub.reruns).toHaveLength(1);
});

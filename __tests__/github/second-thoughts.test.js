// The ways in which people take an approval back, other than a new comment that names the gate.
import { DurableJob, effect, ends, graphOf, noted } from '../action/attempts.js';
import { fakeGitHub } from '../support/github/index.js';
import { onSchedule, wake } from '../wake/scenes.js';
import { approvedBy, posted, replies, startRun } from './runs.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

test('an approval that is edited into a rejection keeps an effect from starting', async () => {
  const run = startRun(hub.onPullRequest());
  const comment = hub.say('alice', '/approve review');
  const answer = run.ask();
  const approval = { ...(await answer), request: answer.request };
  hub.edit(comment, '/approve review looks good');
  expect(await run.confirm([approval])).toBeUndefined();
  hub.edit(comment, '/reject review');
  expect(await run.confirm([approval])).toMatchObject({ revoked: 'review' });
});

test.each([
  ['edited into a withdrawal', (comment) => hub.edit(comment, '/approve review cancel')],
  [
    'deleted and then withdrawn',
    (comment) => (hub.deleteComment(comment), hub.say('alice', '/approve review cancel')),
  ],
])('so does an approval that is %s', async (_, takeBack) => {
  const run = startRun(hub.onPullRequest());
  const comment = hub.say('alice', '/approve review', { ago: 2000 });
  const answer = run.ask();
  const approval = { ...(await answer), request: answer.request };
  takeBack(comment);
  expect(await run.confirm([approval])).toMatchObject({ revoked: 'review' });
});

test('a rejection also stops an approved run whose job has asked again on the same commit', async () => {
  const older = startRun(hub.onPullRequest());
  hub.say('alice', '/approve review');
  const answer = older.ask();
  const approval = { ...(await answer), request: answer.request };
  const newer = startRun(hub.onPullRequest({ run: hub.startRun({ id: 56 }) })).ask();
  await posted(hub, 2);
  hub.say('bob', '/reject review');
  expect(await newer).toMatchObject({ decision: { status: 'rejected' } });
  expect(await older.confirm([approval])).toMatchObject({ revoked: 'review' });
});

describe('a command that names no gate, from someone who has approved one while another waits', () => {
  async function halfApproved(owner) {
    const run = startRun(hub.onPullRequest(), { security: {}, owner });
    const answers = { security: run.ask('security'), owner: run.ask('owner') };
    await posted(hub, 2);
    hub.say('alice', '/approve security');
    expect(await answers.security).toMatchObject(approvedBy('alice'));
    return answers;
  }

  test.each([
    ['/reject', { revoked: 'security' }],
    ['/abort', { ending: 'cancelled' }],
    ['/approve cancel', { revoked: 'security' }],
  ])("%s is for their own gate if the other is someone else's", async (command, veto) => {
    const { owner } = await halfApproved({ approvers: ['bob'] });
    hub.say('alice', command);
    await hub.until(() => owner.settled || replies(hub).length > 0);
    expect(replies(hub)).toEqual([]);
    expect(await owner).toMatchObject(veto);
  });

  test('/reject is for the waiting gate if they may decide it', async () => {
    const { owner } = await halfApproved({});
    hub.say('alice', '/reject');
    expect(await owner).toMatchObject({ decision: { status: 'rejected' } });
  });

  test('/approve cancel then gets the line that withdraws the approval', async () => {
    await halfApproved({});
    hub.say('alice', '/approve cancel');
    await hub.until(() => replies(hub).length > 0);
    expect(replies(hub)[0].body).toContain('/approve security cancel');
  });
});

test('wake re-runs a job for a review that was dismissed after an attempt had relied on it', async () => {
  const nodes = {
    security: { approval: { via: ['review'] } },
    owner: { after: 'security', approval: {} },
    deploy: { after: 'owner', ...effect(noted) },
  };
  const job = DurableJob.onPullRequest(hub, graphOf(nodes));
  await ends(job.attempt(), 'suspended');
  const review = hub.review('alice', 'APPROVED', { ago: 2000 });
  await ends(job.rerun(), 'suspended');
  hub.finish();
  hub.dismiss(review);
  await wake(onSchedule(hub));
  expect(hub.reruns).toHaveLength(1);
  await ends(job.attempt(), 'rejected');
});

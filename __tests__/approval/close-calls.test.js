// Commands that come close to opening a gate, or to being lost, and must do neither.
import { isReplaced } from '../../src/approval/addressing.js';
import { parseCommands } from '../../src/approval/commands.js';
import { DecisionQueue } from '../../src/approval/decision-queue.js';
import { findLateObjections, reconsider } from '../../src/approval/policy.js';
import { VirtualClock } from '../../src/tools/scenarios/virtual-clock.js';
import { idAt, request, review, say, settled, thread, time, verdict } from './threads.js';

const byReview = { policy: { via: ['comment', 'review'] } };

test('an approval from the second in which the run began does not count, though a rejection does', () => {
  expect(verdict(request(), [say('alice', '/approve review', 0)]).status).toBe('waiting');
  expect(verdict(request(), [say('alice', '/approve review', 1)]).status).toBe('approved');
  expect(verdict(request(), [say('alice', '/reject review', 0)]).status).toBe('rejected');
});

test('an approving review whose body names another gate does not approve this one', () => {
  const written = [review('alice', 'approved', 200, { body: '/approve staging' })];
  expect(verdict(request(byReview), written).status).toBe('waiting');
});

test('a comment withdraws an approving review from the same second', () => {
  const approval = review('alice', 'approved', 200, { id: idAt(200) + 1 });
  expect(verdict(request(byReview), [approval]).status).toBe('approved');
  expect(verdict(request(byReview), [approval, say('alice', '/approve review cancel')]).status).toBe(
    'waiting',
  );
});

test('a reason that begins with the name of a gate does not approve that gate', () => {
  const [dns, db] = [request({ gate: 'dns' }), request({ gate: 'db', at: 101 })];
  const statusOfDb = (text) => verdict(db, [say('alice', text)], { requests: [dns] }).status;
  expect(statusOfDb('/approve dns db')).toBe('approved');
  expect(statusOfDb('/approve dns db later')).toBe('waiting');
  expect(verdict(dns, [say('alice', '/approve dns db later')], { requests: [db] }).status).toBe('approved');
});

test('"cancel" at the end of a reason makes an approval a near miss, and changes no rejection', () => {
  expect(parseCommands('/approve review on second thoughts, cancel')[0].nearMiss).toBeDefined();
  expect(parseCommands('/reject review cancel')[0].withdraws).toBeUndefined();
});

test('a rejection counts for a request that is not on the thread, although it answers a later one', () => {
  const unposted = request({ unposted: true, commentId: undefined });
  const later = request({ run: 'run-2', at: 150 });
  expect(verdict(unposted, [say('bob', '/reject review')], { requests: [later] }).status).toBe('rejected');
});

test('a later run replaces an ordinary request, but not a doubt or a request that is not on the thread', () => {
  const later = [request({ run: 'run-2', at: 150 })];
  expect(isReplaced(request(), later)).toBe(true);
  expect(isReplaced(request({ doubt: true }), later)).toBe(false);
  expect(isReplaced(request({ unposted: true, commentId: undefined }), later)).toBe(false);
});

test('a rejection that names no gate, written before any was waiting, is answered and not counted', () => {
  expect(verdict(request(), [say('bob', '/reject', 50)])).toMatchObject({
    status: 'waiting',
    uncounted: [{ cause: 'ambiguous', retype: ['/reject review'] }],
  });
});

test('a request for an earlier commit makes no approval ambiguous, however late it is marked superseded', () => {
  const stale = request({ commit: 'f'.repeat(40), state: 'superseded', stoppedAt: time(300) });
  const current = request({ run: 'run-2', since: time(120), at: 150 });
  expect(verdict(current, [say('alice', '/approve')], { requests: [stale] }).status).toBe('approved');
});

describe('after a gate has opened', () => {
  const approval = say('alice', '/approve staging', 120);
  const asked = request({ gate: 'staging' });
  const staging = {
    ...settled(asked, verdict(asked, [approval]), 125),
    revocable: true,
    approvals: [{ login: 'alice', at: time(120) }],
  };
  const production = request({ gate: 'production', at: 150, policy: { approvers: ['carol'] } });
  function reconsiderStaging(comment, accessByLogin) {
    const content = thread([approval, comment], { requests: [staging, production], accessByLogin });
    return reconsider(staging, content, findLateObjections(staging, content));
  }

  test('a rejection that names no gate revokes it, if its author opened it and may not decide the next', () => {
    expect(reconsiderStaging(say('alice', '/reject')).refusal).toMatchObject({ status: 'rejected' });
    expect(reconsiderStaging(say('bob', '/reject')).refusal).toBeUndefined();
  });

  test('a person whose access cannot be read holds up its effects by a rejection, but not by an approval', () => {
    const unreadAfter = (text) => reconsiderStaging(say('bob', text), { bob: 'unreadable' }).unread;
    expect(unreadAfter('/reject staging')).toEqual(['bob']);
    expect(unreadAfter('/approve staging')).toEqual([]);
  });
});

describe('the queue of local decisions', () => {
  const { signal } = new AbortController();

  test('uses an answer to a doubt only once', async () => {
    const queue = new DecisionQueue(new VirtualClock(0));
    const answer = (id, action) => ({ id, task: 'deploy', action, by: ['alice'] });
    queue.post(answer('first', 'retry'), answer('second', 'assume-done'));
    expect(await queue.resolve({ task: 'deploy' }, signal)).toMatchObject({ action: 'retry' });
    expect(await queue.resolve({ task: 'deploy' }, signal)).toMatchObject({ action: 'assume-done' });
  });
});

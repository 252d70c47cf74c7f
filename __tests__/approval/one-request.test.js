// A command answers one request, and what comes after a request is settled either stops its run or gets a reply.
import { commandToType, isReplaced } from '../../src/approval/addressing.js';
import { findLateCommands, findLateObjections, reconsider, sift } from '../../src/approval/policy.js';
import { request, review, say, settled, thread, time, verdict } from './threads.js';

const NEXT = 'b2'.repeat(20);
const approval = say('alice', '/approve review', 150);
const approved = (asked, written = [approval], rest = {}) => {
  const { heard, approvals, ...judged } = verdict(asked, written);
  return { ...settled(asked, judged, 160), heard, approvals, ...rest };
};
const statusOf = (asked, written, ...requests) => verdict(asked, written, { requests }).status;

function replies(written, requests, rest = {}) {
  const whole = { ...thread(written, { requests }), ...rest };
  return sift(findLateCommands(whole, new Set()), whole).uncounted.filter(({ reply }) => reply);
}

function refusal(asked, written, rest) {
  const whole = thread(written, { requests: [asked], ...rest });
  return reconsider(asked, whole, findLateObjections(asked, whole));
}

test('a withdrawal takes back an approving review of the same second', () => {
  const asked = request({ policy: { via: ['comment', 'review'] } });
  const approving = review('alice', 'approved', 150);
  expect(statusOf(asked, [approving])).toBe('approved');
  expect(statusOf(asked, [approving, say('alice', '/approve review cancel', 150)])).toBe('waiting');
});

describe('a command answers the newest request before it', () => {
  const staging = approved(request({ name: 'staging' }));
  const production = request({ run: 'run-2', name: 'production', at: 300 });

  test.each(['/approve review', '/approve', '/reject review'])('so a late "%s" is not kept', (text) => {
    const written = [approval, say('bob', text, 170)];
    expect(statusOf(production, written, staging)).toBe('waiting');
    expect(replies(written, [staging, production])).toMatchObject([{ login: 'bob', cause: 'settled' }]);
  });

  test('unless it names a run that has yet to ask', () => {
    const written = [approval, say('bob', '/approve production/review', 170)];
    expect(replies(written, [staging])).toEqual([]);
    expect(statusOf(production, written, staging)).toBe('approved');
  });

  test('and its author has not withdrawn it by then, with or without that name', () => {
    const early = say('bob', '/approve production/review', 170);
    const written = [approval, early, say('bob', '/approve review cancel', 180)];
    expect(statusOf(production, written, staging)).toBe('waiting');
  });

  test('and must name its run once two have asked on the commit', () => {
    const judged = verdict(production, [approval, say('bob', '/approve review', 310)], {
      requests: [staging],
    });
    expect(judged.status).toBe('waiting');
    expect(judged.uncounted.at(-1)).toMatchObject({ reply: true, retype: ['/approve production/review'] });
    expect(commandToType(production, [staging])).toBe('/approve production/review');
  });

  test('or its job, where two share a name', () => {
    const jobs = ['eu', 'us'].map((job, index) => request({ run: job, job: `ci.${job}`, at: 100 + index }));
    const statuses = (text) => jobs.map((asked) => statusOf(asked, [say('bob', text)], ...jobs));
    expect(statuses('/approve deploy/review')).toEqual(['waiting', 'waiting']);
    expect(statuses(commandToType(jobs[0], jobs))).toEqual(['approved', 'waiting']);
    expect(isReplaced(jobs[0], jobs)).toBe(false);
    expect(isReplaced(jobs[0], [{ ...jobs[1], job: 'ci.eu' }])).toBe(true);
  });
});

describe("after a push, and before the new commit's request", () => {
  const old = request({ state: 'superseded', stoppedAt: time(400), heard: [] });
  const next = request({ run: 'run-2', commit: NEXT, since: time(180), at: 300 });

  test('an approval answers the old one, unless it names the commit', () => {
    expect(statusOf(next, [say('bob', '/approve review')], old)).toBe('waiting');
    expect(replies([say('bob', '/approve review')], [old, next])).toMatchObject([
      { cause: 'settled', retype: ['/approve review'] },
    ]);
    expect(statusOf(next, [say('bob', '/approve review b2b2b2b')], old)).toBe('approved');
    expect(replies([say('bob', '/approve review b2b2b2b')], [old], { head: NEXT })).toEqual([]);
  });

  test('a rejection is not lost to an early approval', () => {
    const written = [say('bob', '/approve review b2b2b2b'), say('alice', '/reject review', 210)];
    expect(statusOf(next, written, old)).toBe('rejected');
  });
});

test.each([
  ['/approve review', 'waiting'],
  ['/approve', 'waiting'],
  ['/approve deploy/review', 'approved'],
  ['/reject review', 'rejected'],
])('for a run that cannot post, "%s" leaves it %s', (text, status) => {
  expect(statusOf(request({ unposted: true, commentId: undefined }), [say('bob', text)])).toBe(status);
});

describe('one line for several gates', () => {
  const gates = ['dns', 'db', 'cdn'].map((gate, index) => request({ gate, at: 100 + index }));
  const judgeAll = (...texts) => {
    const written = texts.map((text, index) => say('bob', text, 200 + index));
    return gates.map((asked) => statusOf(asked, written, ...gates));
  };

  test.each([
    ['/approve dns db', 'approved approved waiting'],
    ['/approve dns, db and cdn.', 'approved approved approved'],
    ['/approve dns db 1a2b3c4', 'approved approved waiting'],
    ['/approve dns db is not ready', 'approved waiting waiting'],
    ['/approve dns db cancel', 'waiting waiting waiting'],
    ['/reject dns db', 'rejected rejected waiting'],
  ])('%s', (text, statuses) => expect(judgeAll(text).join(' ')).toBe(statuses));

  test('does not reach a gate that asks later', () => {
    const later = request({ gate: 'db', at: 300 });
    expect(statusOf(later, [say('bob', '/approve dns db')], gates[0])).toBe('waiting');
  });
});

test('a comment that both approves and rejects decides nothing, and an edit cannot make it so', () => {
  const both = '/approve review\n/reject review';
  expect(verdict(request(), [say('bob', both)])).toMatchObject({
    status: 'waiting',
    uncounted: [{ cause: 'contradicted', reply: true }, { cause: 'contradicted' }],
  });
  expect(statusOf(request(), [say('bob', both, 200, { edited: true })])).toBe('rejected');
});

test.each(['`/approve review`', '@bot /approve review', '/approved review', '/approved'])(
  'the near miss %s gets the exact line',
  (text) => {
    expect(verdict(request(), [say('bob', text)])).toMatchObject({
      status: 'waiting',
      uncounted: [{ cause: 'near-miss', reply: true, retype: ['/approve review'] }],
    });
  },
);

test.each(['/approve review cancel', '/approve cancel'])('%s withdraws only an approval', (text) => {
  const two = request({ policy: { minimum: 2 } });
  const written = [approval, say('alice', text), say('bob', '/approve review', 210)];
  expect(verdict(two, written)).toMatchObject({ status: 'waiting', approvals: [{ login: 'bob' }] });
  expect(verdict(two, [say('bob', text)]).uncounted).toMatchObject([{ cause: 'no-approval', reply: true }]);
  expect(statusOf(two, [approval, say('alice', '/reject review', 160), say('alice', text)])).toBe('rejected');
});

describe('after the approval, while an effect has yet to start', () => {
  const open = approved(request({ policy: { via: ['comment', 'review'] } }), [approval], { revocable: true });

  test.each([
    ['a rejection', say('bob', '/reject review'), 'rejected'],
    ['one after the expiry', say('bob', '/reject review', 5000), 'rejected'],
    ['a bare one', say('bob', '/reject'), 'rejected'],
    ['an abort', say('author', '/abort review'), 'aborted'],
    ['a review that requests changes', review('bob', 'changes_requested'), 'rejected'],
    ["the approver's withdrawal", say('alice', '/approve review cancel'), 'rejected'],
    ["another person's withdrawal", say('bob', '/approve review cancel'), undefined],
    ["a stranger's rejection", say('stranger', '/reject review'), undefined],
    ['a rejection that was taken back before', say('alice', '/reject review', 120), undefined],
  ])('%s decides', (_, written, status) => {
    expect(refusal(open, [approval, written]).refusal?.status).toBe(status);
  });

  test('a rejection cannot be taken back', () => {
    const written = [approval, say('bob', '/reject review'), say('bob', '/approve review', 210)];
    expect(refusal(open, written).refusal.decision.by).toEqual(['bob']);
  });

  test('dismissing the approving review rejects', () => {
    const byReview = approved(open, [review('bob', 'approved')], { revocable: true });
    expect(refusal(byReview, [review('bob', 'approved')]).refusal).toBeUndefined();
    expect(refusal(byReview, [review('bob', 'dismissed')]).refusal.status).toBe('rejected');
  });

  test('a rejection whose author is unknown is held', () => {
    const accessByLogin = { bob: 'unreadable' };
    expect(refusal(open, [approval, say('bob', '/reject review')], { accessByLogin })).toEqual({
      unread: ['bob'],
    });
  });

  test.each([
    ['/reject review', {}, undefined],
    ['/reject review', { unwatched: true }, 'noted'],
    ['/reject review', { revocable: false }, 'settled'],
    ['/reject reveiw', {}, 'unknown-gate'],
    ['`/reject review`', {}, 'near-miss'],
  ])('%s, with %j, gets the reply %s', (text, state, cause) => {
    expect(replies([approval, say('bob', text)], [{ ...open, ...state }])[0]?.cause).toBe(cause);
  });
});

test('a request of release 0.1.0 answers only what came after it was settled', () => {
  const old = { ...approved(request()), heard: undefined };
  const written = [say('bob', '/approve review', 120), approval, say('bob', '/approve review', 170)];
  expect(replies(written, [old]).map(({ source }) => source.id)).toEqual([written[2].id]);
});

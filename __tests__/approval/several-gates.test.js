import { idAt, request, review, say, settled, time, verdict } from './threads.js';

const first = request();
const second = request({ gate: 'publish', at: 110 });
const namesake = request({ run: 'run-2', name: 'Docs site', at: 110 });
const judgeAll = (requests, written) => requests.map((asked) => verdict(asked, written, { requests }));
const statuses = (...given) => judgeAll(...given).map(({ status }) => status);

test('a bare command goes by what was waiting when it was written', () => {
  expect(statuses([first, second], [say('alice', '/approve', 105)])).toEqual(['approved', 'waiting']);
  const verdicts = judgeAll([first, second], [say('alice', '/approve')]);
  expect(verdicts.map(({ uncounted }) => uncounted[0].reply)).toEqual([true, false]);
  const requests = [settled(first, { status: 'approved', used: [`comment:${idAt(300) + 1}:1`] }, 300)];
  const statusAt = (at, id) => verdict(second, [say('bob', '/approve', at, { id })], { requests }).status;
  expect(statusAt(200, idAt(200))).toBe('waiting');
  expect(statusAt(300, idAt(300))).toBe('waiting');
  expect(statusAt(300, idAt(300) + 2)).toBe('approved');
});

test('two runs at gates of one id take the name', () => {
  expect(statuses([first, namesake], [say('alice', '/approve review')])).toEqual(['waiting', 'waiting']);
  expect(statuses([first, namesake], [say('alice', '/approve Docs-Site/review')])).toEqual([
    'waiting',
    'approved',
  ]);
});

test('a stale request is not waiting, however late it was marked', () => {
  const stale = request({ run: 'old', at: -50, since: time(-90), state: 'superseded', stoppedAt: time(400) });
  const written = [say('bob', '/approve review', -10), say('alice', '/approve review')];
  expect(verdict(first, written, { requests: [stale] })).toMatchObject({
    decision: { by: ['alice'] },
    uncounted: [{ reply: false }],
  });
});

test('an early command that names no run opens neither of two', () => {
  const verdicts = judgeAll([first, namesake], [say('alice', '/approve review', 50)]);
  expect(verdicts).toMatchObject([
    {
      status: 'waiting',
      uncounted: [{ reply: true, retype: ['/approve deploy/review', '/approve docs-site/review'] }],
    },
    { status: 'waiting', uncounted: [{ reply: false }] },
  ]);
});

test('one comment can hold a command for each gate', () => {
  expect(statuses([first, second], [say('alice', '/approve review\n/reject publish')])).toEqual([
    'approved',
    'rejected',
  ]);
});

test.each([
  ['a used rejection', ['/reject review'], ['/reject review']],
  ['a used rejection that was moved', ['/reject review'], ['Sorry.\n/reject review']],
  [
    'a rejection that was taken back',
    ['/reject review', '/approve review'],
    ['/reject review', '/approve review'],
  ],
])('%s does not count in the next round', (_, before, after) => {
  const write = (bodies) => bodies.map((body, index) => say('alice', body, 200 + index));
  const requests = [settled(first, verdict(first, write(before)), 210)];
  const next = request({ round: 2, at: 300 });
  expect(verdict(next, write(after), { requests }).status).toBe('waiting');
  expect(verdict(next, [...write(after), say('alice', '/approve', 310)], { requests }).status).toBe(
    'approved',
  );
});

describe.each([1, 2, 3])('seed %i', (seed) => {
  let state = seed;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const pick = (...choices) => choices[below(choices.length)];
  const policy = () => ({ minimum: pick(1, 1, 2), via: pick(['comment'], ['comment', 'review']) });
  const gates = () =>
    [first, second, namesake].map((gate) => ({ ...gate, policy: { ...gate.policy, ...policy() } }));
  const chatter = (logins, count, offset) =>
    Array.from({ length: count }, (_, index) => {
      const at = below(30) * 10 + offset + index;
      const command = `/${pick('approve', 'approve', 'reject', 'abort')} ${pick('', 'review', 'publish', 'deploy/review')}`;
      const login = pick(...logins);
      return below(4) ? say(login, command, at) : review(login, pick('approved', 'changes_requested'), at);
    });

  test('noise from strangers changes no verdict and gets no reply', () => {
    const essence = (judged) => ({ ...judged, uncounted: judged.uncounted.filter(({ reply }) => reply) });
    for (let trial = 0; trial < 60; trial++) {
      const requests = gates();
      const written = chatter(['alice', 'bob', 'author'], 3, 0);
      const noisy = [...chatter(['stranger', 'ci[bot]', undefined], 6, 3), ...written];
      expect(judgeAll(requests, noisy).map(essence)).toEqual(judgeAll(requests, written).map(essence));
    }
  });

  test('no command is used by two gates', () => {
    let total = 0;
    for (let trial = 0; trial < 60; trial++) {
      const used = judgeAll(gates(), chatter(['alice', 'bob'], 5, 0)).flatMap((judged) => judged.used);
      expect(new Set(used).size).toBe(used.length);
      total += used.length;
    }
    expect(total).toBeGreaterThan(20);
  });
});

test('an approval is found behind thousands of comments', () => {
  const noise = Array.from({ length: 5000 }, (_, id) => say('stranger', '/reject review', 150, { id }));
  expect(verdict(first, [...noise, say('alice', '/approve')]).status).toBe('approved');
});

import { broken, effect, fanOut, play, routesOf, seenBy, timeOf } from '../support/spec-scenes.js';

const recovery = { checkpoint_state: [], on_unhandled_error: 'rescue', on_cancel: 'undo' };
const controls = (given) => ({ controls: { max_steps: 100, timeout: '1h', ...given } });
const inTurn =
  (...results) =>
  () =>
    results.length > 1 ? results.shift() : results[0];

test('control starts at the entry, and a node sees only its reads', async () => {
  const parts = {
    nodes: { second: { reads: ['made'] }, first: { reads: ['given'], writes: ['made', 'other'] } },
    edges: ['first > second > done'],
    state: { given: { initial: true, type: 'string' } },
    graph: { entry: 'first' },
  };
  const results = { first: { output: { made: { n: 1 }, other: {} } } };
  const run = await play(parts, { inputs: { given: 'x' }, results });
  expect(run.started).toEqual(['first', 'second']);
  expect(run.attempts.map(({ state }) => state)).toEqual([{ given: 'x' }, { made: { n: 1 } }]);
  expect(run.record.status).toBe('succeeded');
});

test('a computed read of the state gives a node only its reads', async () => {
  const parts = {
    nodes: {
      first: { writes: ['made', 'other'] },
      second: { reads: ['made'], env: { ALL: '${{ toJSON(state) }}' } },
    },
    edges: ['first > second > done'],
  };
  const run = await play(parts, { results: { first: { output: { made: { n: 1 }, other: { n: 2 } } } } });
  expect(JSON.parse(run.attempts[1].env.ALL)).toEqual({ made: { n: 1 } });
});

describe('guarded edges', () => {
  const router = (when) => ({
    nodes: { rate: { writes: ['score'] }, fair: {}, good: {}, poor: {}, rescue: {}, undo: {} },
    edges: [
      { from: 'rate', to: 'poor', default: true },
      { from: 'rate', to: 'fair', when: 'score.n > 3', reads: ['score'], priority: 10 },
      { from: 'rate', to: 'good', when, reads: ['score'], priority: 2 },
      ...['fair > done', 'good > done', 'poor > done', 'rescue > failed', 'undo > failed'],
    ],
    recovery,
  });
  const scoring = (n) => ({ results: { rate: { output: { score: { n } } } } });

  test.each([
    [9, 'good'],
    [5, 'fair'],
    [1, 'poor'],
  ])('a score of %d goes to %s alone', async (n, to) => {
    const run = await play(router('score.n > 7'), scoring(n));
    expect(run.started).toEqual(['rate', to]);
    expect(run.statuses).toMatchObject({
      good: 'skipped',
      fair: 'skipped',
      poor: 'skipped',
      [to]: 'succeeded',
    });
  });

  test('the journal says which guard held, and what it read', async () => {
    const [edge] = routesOf(await play(router('score.n > 7'), scoring(5)), 'guard');
    expect(edge).toMatchObject({ to: 'fair', guard: 'score.n > 3', declined: [{ to: 'good' }] });
    expect(Object.values(edge.values)).toEqual([5]);
  });

  test('an error in a guard goes to on_unhandled_error', async () => {
    const run = await play(router('fromJSON(score.n)'), scoring('{'));
    expect(run.started).toEqual(['rate', 'rescue']);
    expect(run.record.status).toBe('failed');
  });
});

describe('groups', () => {
  const writer = { writes: ['trail'] };
  const trailing = (join, nodes) =>
    fanOut({
      join,
      nodes: { a: writer, b: writer, c: writer, ...nodes },
      state: { trail: { type: 'array', merge: 'append' } },
    });
  const taking = (times) =>
    Object.fromEntries(Object.entries(times).map(([id, takes]) => [id, { takes, output: { trail: [id] } }]));

  test.each([
    [{ strategy: 'all' }, 310, ['a', 'b', 'c'], 'succeeded'],
    [{ strategy: 'quorum', quorum: 2 }, 210, ['b', 'c'], 'cancelled'],
    [{ strategy: 'any' }, 110, ['c'], 'cancelled'],
  ])(
    '%j fires once, and keeps the writes of those that arrived in branch order',
    async (join, at, trail, a) => {
      const run = await play(trailing(join), { results: taking({ a: 300, b: 200, c: 100 }) });
      expect(run.started).toEqual(['split', 'a', 'b', 'c', 'last']);
      expect(timeOf(run, 'node_start', 'last')).toBe(at);
      expect([run.state.trail, run.statuses.a, run.record.status]).toEqual([trail, a, 'succeeded']);
    },
  );

  test('a late side effect finishes first, and its writes are dropped', async () => {
    const parts = trailing({ strategy: 'any' }, { a: { ...effect, ...writer } });
    const run = await play(parts, { results: taking({ a: 300, b: 200, c: 100 }) });
    expect(timeOf(run, 'node_start', 'last')).toBe(310);
    expect([run.statuses.a, run.state.trail]).toEqual(['succeeded', ['c']]);
  });

  test('a branch sees only its own writes until the join', async () => {
    const parts = trailing(undefined, { peek: { reads: ['trail'], on_failure: 'tidy' } });
    parts.edges.splice(-1, 1, 'a > peek > meet');
    const run = await play(parts, { results: taking({ a: 300, b: 200, c: 100 }) });
    expect(seenBy(run, 'peek')).toEqual({ trail: ['a'] });
  });

  test('a quorum outlives a failed branch', async () => {
    const run = await play(fanOut({ join: { strategy: 'quorum', quorum: 2 } }), {
      results: { a: { ...broken, takes: 1 } },
    });
    expect([run.record.status, run.statuses.a, run.statuses.tidy]).toEqual([
      'succeeded',
      'failed',
      'skipped',
    ]);
  });

  test('once the join is out of reach the rest stop, no write is kept, and on_partial_failure runs once', async () => {
    const results = { ...taking({ a: 5, c: 900 }), b: broken };
    const run = await play(trailing(), { results });
    expect(run.started).toEqual(['split', 'a', 'b', 'c', 'tidy']);
    expect(timeOf(run, 'node_start', 'tidy')).toBe(20);
    expect([run.record.status, run.statuses.c, run.state.trail ?? []]).toEqual(['failed', 'cancelled', []]);
  });

  test('a fallback inside a branch keeps it alive', async () => {
    const nodes = { a: { on_failure: 'spare' }, spare: { on_failure: 'tidy' } };
    const run = await play(fanOut({ nodes, edges: ['a > meet', 'spare > meet'] }), {
      results: { a: broken },
    });
    expect(run.started.slice(4)).toEqual(['spare', 'last']);
    expect(run.record.status).toBe('succeeded');
  });

  test('a timeout takes on_partial_failure', async () => {
    const run = await play(fanOut({ group: { timeout: '100ms' } }), { results: { b: { takes: 900 } } });
    expect(timeOf(run, 'node_start', 'tidy')).toBe(110);
    expect([run.record.status, run.statuses.b, run.statuses.last]).toEqual([
      'failed',
      'cancelled',
      'skipped',
    ]);
  });
});

test('a node goes to on_failure after its last attempt, with its classification', async () => {
  const call = { retry: { max_attempts: 2 }, failure: { classification: 'retryable', on_failure: 'tell' } };
  const parts = { nodes: { call, tell: {} }, edges: ['call > done', 'tell > failed'] };
  const run = await play(parts, { results: { call: broken } });
  expect(run.started).toEqual(['call', 'call', 'tell']);
  expect(routesOf(run, 'on_failure')).toMatchObject([{ to: 'tell', classification: 'retryable' }]);
  expect(run.record.status).toBe('failed');
});

describe('loops', () => {
  const review = (loop, check) => ({
    nodes: { draft: {}, check: { writes: ['verdict'], ...check }, quit: {} },
    edges: [
      'draft > check',
      'quit > failed',
      { from: 'check', to: 'done', when: 'verdict.ok', reads: ['verdict'] },
      { from: 'check', to: 'draft', default: true },
    ],
    loops: [
      {
        nodes: ['draft', 'check'],
        evaluate_after: 'check',
        exit_when: 'verdict.ok',
        reads: ['verdict'],
        on_exhausted: 'quit',
        ...loop,
      },
    ],
  });
  const [no, yes] = [false, true].map((ok) => ({ output: { verdict: { ok } } }));
  const threePasses = ['draft', 'check', 'draft', 'check', 'draft', 'check'];

  test('the last pass may still leave, and each pass has its own idempotency key', async () => {
    const run = await play(review(), { results: { check: inTurn(no, no, yes) } });
    expect([run.record.status, run.started]).toEqual(['succeeded', threePasses]);
    expect(run.eventsOf('loop_check').map(({ holds }) => holds)).toEqual([false, false, true]);
    expect(new Set(run.attempts.map(({ idempotencyKey }) => idempotencyKey())).size).toBe(6);
  });

  test.each([
    ['false checks', undefined, no],
    ['failures, which skip the check', { on_failure: 'draft' }, broken],
  ])('max_iterations bounds %s', async (_, check, result) => {
    const run = await play(review({}, check), { results: { check: result } });
    expect([run.record.status, run.started]).toEqual(['exhausted', [...threePasses, 'quit']]);
  });

  test('a route that leaves is taken even when the check is false for the last time', async () => {
    const run = await play(review({ max_iterations: 1, exit_when: 'verdict.perfect' }), {
      results: { check: yes },
    });
    expect(run.record.status).toBe('succeeded');
  });

  test.each([{ timeout: '25ms' }, { max_tokens: 15 }])(
    'no step is taken inside once %j is spent',
    async (budget) => {
      const draft = { usage: { input_tokens: 5, output_tokens: 5 } };
      const run = await play(review(budget), { results: { draft, check: no } });
      expect([run.record.status, run.started]).toEqual(['exhausted', ['draft', 'check', 'draft', 'quit']]);
    },
  );
});

describe('gates', () => {
  const approval = {
    decision_state: 'answer',
    resume_state: ['request'],
    on_rejected: 'no',
    on_expired: 'late',
  };
  const gated = ({ no = 'failed', nodes, ...parts } = {}) => ({
    nodes: { ask: { approval, timeout: '2h' }, ship: effect, no: { reads: ['answer'] }, late: {}, ...nodes },
    edges: [
      { from: 'ask', to: 'ship', when: 'answer.status == "approved"', reads: ['answer'], priority: 1 },
      { from: 'ask', to: 'no', when: 'answer.status == "never"', reads: ['answer'], priority: 2 },
      { from: 'ask', to: 'late', default: true },
      ...['ship > done', `no > ${no}`, 'late > failed'],
    ],
    state: { request: { initial: true } },
    ...parts,
  });
  const deciding = (status, at = 5) => ({
    inputs: { request: {} },
    decisions: status ? [[at, 'ask', status]] : [],
  });

  test.each([
    ['approved', 'ship', 'succeeded', 5],
    ['rejected', 'no', 'rejected', 5],
    [undefined, 'late', 'expired', 7_200_000],
  ])('%s leads to %s', async (decision, next, status, at) => {
    const run = await play(gated(), deciding(decision));
    expect([run.started, run.record.status, timeOf(run, 'node_start', next)]).toEqual([[next], status, at]);
    expect(run.state.answer.status).toBe(decision ?? 'expired');
  });

  test("waiting does not count against the graph's timeout", async () => {
    const run = await play(gated({ graph: controls({ timeout: '1m' }) }), deciding('approved', 3_600_000));
    expect(run.record.status).toBe('succeeded');
  });

  test.each([
    [{}, 'rejected'],
    [{ outcome: 'success' }, 'succeeded'],
  ])('a rejection that reaches a successful terminal with %j ends %s', async (stated, status) => {
    const parts = gated({ no: 'done', nodes: { done: { kind: 'terminal', ...stated } } });
    expect((await play(parts, deciding('rejected'))).record.status).toBe(status);
  });
});

describe('graph-wide recovery', () => {
  const line = (given) => ({
    nodes: { one: { on_failure: 'spare' }, two: {}, spare: {}, rescue: {}, report: {}, undo: {} },
    edges: ['one > two > done', 'spare > two', 'rescue > report > failed', 'undo > failed'],
    graph: controls(given),
    recovery,
  });

  test('terminals are not steps, and recovery is exempt from max_steps', async () => {
    expect((await play(line({ max_steps: 2 }))).record.status).toBe('succeeded');
    const run = await play(line({ max_steps: 2 }), { results: { one: broken } });
    expect([run.record.status, run.started]).toEqual(['failed', ['one', 'spare', 'rescue', 'report']]);
  });

  test('the timeout stops the work, and recovery is exempt from it', async () => {
    const run = await play(line({ timeout: '15ms' }), { results: { rescue: { takes: 500 } } });
    expect(timeOf(run, 'node_start', 'rescue')).toBe(15);
    expect([run.record.status, run.statuses.two, run.statuses.report]).toEqual([
      'failed',
      'cancelled',
      'succeeded',
    ]);
  });

  test('a signal goes to on_cancel', async () => {
    const run = await play(line(), { signalAt: 5 });
    expect([run.record.status, run.started]).toEqual(['cancelled', ['one', 'undo']]);
  });

  test('it is taken at most once', async () => {
    const run = await play(line({ timeout: '15ms' }), { signalAt: 20 });
    expect(run.started).not.toContain('undo');
    expect(['failed', 'cancelled']).toContain(run.record.status);
  });

  test('it does not succeed by going straight to the successful terminal', async () => {
    const parts = line({ timeout: '15ms' });
    parts.edges[2] = 'rescue > report > done';
    expect((await play(parts)).record.status).toBe('failed');
  });
});

test('a failure terminal that a plain edge leads to fails the run', async () => {
  const run = await play({
    nodes: { one: {}, done: { kind: 'terminal', outcome: 'failure' } },
    edges: ['one > done'],
  });
  expect(run.record.status).toBe('failed');
});

test.each([
  [1, true, 'succeeded'],
  [0, false, 'failed'],
])('an expect that reads %d is %s, and the run has %s', async (n, holds, status) => {
  const checks = [{ scope: 'graph', target: 'test', metric: 'enough', expect: 'state.score.n > 0' }];
  const parts = { nodes: { rate: { writes: ['score'] } }, edges: ['rate > done'], evaluation: { checks } };
  const run = await play(parts, { results: { rate: { output: { score: { n } } } } });
  expect([run.record.status, run.record.evaluations]).toMatchObject([status, [{ metric: 'enough', holds }]]);
});

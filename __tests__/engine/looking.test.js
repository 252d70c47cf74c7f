import { RunRecord } from '../../src/engine/record.js';
import { hasEffectsAhead } from '../../src/engine/routing/lookahead.js';
import { cutEverywhere } from '../support/crashes.js';
import { simulate, withBodies } from '../support/simulation.js';

const approved = [[1, 'review', 'approved']];
const rejection = { status: 'rejected', by: ['bob'], reason: 'wait', fields: {}, at: '1970-01-01T00:00:00Z' };
const revocation = { revoked: 'review', decision: rejection, used: ['second thoughts'] };
const gated = (nodes, more = {}) => ({ ...more, nodes: withBodies({ review: { approval: {} }, ...nodes }) });
/** Each look takes 3 ms, and `answer` gives its veto. */
const looking = (answer) => (clock) => ({
  confirm: (effect) => new Promise((done) => clock.at(clock.now() + 3, done)).then(() => answer(effect)),
});
const vetoing = (task, veto) => looking((effect) => (effect.task === task ? veto : undefined));

describe('the look for vetoes', () => {
  test('comes before each attempt and item, and items that start together share one', async () => {
    const looks = [];
    await simulate(
      gated({
        free: { side_effects: ['x'] },
        plain: { after: 'review', side_effects: [] },
        flaky: { after: 'plain', idempotent: true, retry: { max_attempts: 2 } },
        wide: { after: 'flaky', for_each: [1, 2, 3, 4], max_parallel: 3 },
      }),
      {
        decisions: approved,
        results: { flaky: ({ number }) => (number === 1 ? { failure: 'no' } : {}) },
        controller: looking((effect) => void looks.push(effect)),
      },
    );
    expect(looks.map(({ task }) => task)).toEqual(['flaky', 'flaky', 'wide[0]', 'wide[3]']);
    expect(looks[0].approvals).toMatchObject([
      { request: { node: 'review', round: 1 }, decision: { by: ['alice'] }, used: ['review@1#0'] },
    ]);
  });

  const release = gated(
    {
      review: { approval: { on_rejected: 'tell' } },
      first: { after: 'review', compensate: { run: 'true' } },
      slow: { after: 'review' },
      second: { after: 'first', allow_failure: true },
      tell: { side_effects: ['chat'] },
      tidy: { side_effects: ['lock'] },
    },
    { finally: 'tidy' },
  );
  const options = (controller) => ({ decisions: approved, results: { slow: { takes: 100 } }, controller });

  test('a revocation ends the run as a rejection does, wherever the run crashes', async () => {
    const { uncut } = await cutEverywhere(release, options(vetoing('second', revocation)), (run) => {
      expect(run.started).not.toContain('second');
      expect(run.record.isOver).toBe(true);
      expect(run.statuses).toMatchObject({ review: 'rejected', tell: 'succeeded', tidy: 'succeeded' });
    });
    expect(uncut.started).toEqual(['first', 'slow', 'first:compensation', 'tell', 'tidy']);
    expect(uncut.statuses.slow).toBe('succeeded');
    expect(uncut.record).toMatchObject({ status: 'rejected', reason: expect.stringMatching(/bob: wait/) });
    expect(uncut.record.decisions.at(-1)).toMatchObject({ node: 'review', used: revocation.used });
  });

  test.each([
    ['an interruption', () => ({ interrupted: 'the job was cancelled' }), 'cancelled'],
    ['a look that fails', () => Promise.reject(new Error('no answer')), 'failed'],
  ])('%s leaves the effect unstarted, for a resume to look again', async (_, answer, status) => {
    const run = await simulate(
      release,
      options(looking(({ task }) => (task === 'second' ? answer() : undefined))),
    );
    expect([run.record.status, run.started]).toEqual([status, ['first', 'slow', 'tidy']]);
    const resume = (controller) =>
      simulate(release, { journal: run.journal, resolve: () => 'retry', controller });
    expect((await resume(vetoing())).statuses.second).toBe('succeeded');
    expect((await resume(vetoing('second', revocation))).started).not.toContain('second');
  });

  test('an ending is final', async () => {
    const run = await simulate(release, options(vetoing('first', { ending: 'superseded', reason: 'moved' })));
    expect([run.record.status, run.record.isOver, run.started]).toEqual(['superseded', true, ['tidy']]);
  });

  test('an ending also stops an effect that follows both finally and the gate', async () => {
    const file = gated({ tidy: {}, announce: { after: ['tidy', 'review'] } }, { finally: 'tidy' });
    const run = await simulate(
      file,
      options(vetoing('announce', { ending: 'cancelled', reason: 'aborted' })),
    );
    expect([run.record.status, run.started]).toEqual(['cancelled', ['tidy']]);
  });

  test('a signal does not wait for a look', async () => {
    const controller = () => ({ confirm: () => new Promise(() => {}) });
    const run = await simulate(release, { ...options(controller), signalAt: 50 });
    expect([run.record.status, run.record.unsure(), run.started]).toEqual(['cancelled', [], ['tidy']]);
  });

  test('a gate that waits can bring the revocation of another', async () => {
    const file = gated({ audit: { approval: {} }, deploy: { after: ['review', 'audit'] } });
    const { journal } = await simulate(file, { decisions: approved, suspends: true, at: 1 });
    const run = await simulate(file, { journal, controller: () => ({ ask: async () => revocation }) });
    expect(run.statuses).toEqual({ review: 'rejected', audit: 'cancelled', deploy: 'blocked' });
    expect([run.record.status, run.record.isOver]).toEqual(['rejected', true]);
  });

  test('a retry of a doubt is looked at too', async () => {
    const file = gated({ deploy: { after: 'review' } });
    const results = { deploy: { failure: 'killed', cutOff: true } };
    const { journal } = await simulate(file, { decisions: approved, results });
    const controller = vetoing('deploy', revocation);
    const run = await simulate(file, { journal, resolve: () => 'retry', controller });
    expect([run.record.status, run.record.isOver, run.started]).toEqual(['rejected', true, []]);
  });

  test('a loop does not carry on past a revocation', async () => {
    const loops = { again: { nodes: ['review', 'deploy'], exit_when: 'false', max_iterations: 3 } };
    const run = await simulate(gated({ deploy: { after: 'review', idempotent: true } }, { loops }), {
      decisions: [...approved, [2, 'review', 'approved']],
      controller: vetoing('deploy', revocation),
    });
    expect([run.record.status, run.started, run.eventsOf('gate_request').length]).toEqual([
      'rejected',
      [],
      1,
    ]);
  });
});

test.each([
  ['one effect', {}, {}],
  ['items', { for_each: [1, 2, 3], max_parallel: 1 }, {}],
  ['retries', { idempotent: true, retry: { max_attempts: 3 }, allow_failure: true }, {}],
  [
    'passes',
    { idempotent: true },
    { loops: { l: { nodes: ['deploy'], exit_when: 'loop.iteration == 3', max_iterations: 3 } } },
  ],
])('effects are ahead exactly until the last has started: %s', async (_, keys, more) => {
  const file = gated(
    { deploy: { after: 'review', ...keys }, last: { after: 'deploy', side_effects: [] } },
    more,
  );
  const results = { deploy: keys.retry ? { failure: 'no' } : {} };
  const { graph, events } = await simulate(file, { decisions: approved, results });
  const lastStart = events.findLastIndex(({ type, node }) => type === 'node_start' && node === 'deploy');
  const ahead = events.map((_, at) =>
    hasEffectsAhead(graph, RunRecord.of(events.slice(0, at + 1)), 'review'),
  );
  expect(ahead).toEqual(events.map((_, at) => at < lastStart));
});

describe('pinned files', () => {
  /** A disk that `writes` change as each node's attempt starts, and `outside` at given times. */
  const disk =
    (writes, outside = []) =>
    (time, patterns, events) => {
      const byNodes = events
        .filter(({ type }) => type === 'node_start')
        .map(({ node, at }) => [at, writes[node]]);
      const changes = [...byNodes, ...outside.filter(([at]) => at <= time)].sort(([a], [b]) => a - b);
      const files = Object.assign({ 'dist/app': 'built' }, ...changes.map(([, written]) => written));
      const matches = (path) => patterns.some((pattern) => path.startsWith(pattern));
      return Object.fromEntries(Object.entries(files).filter(([path, hash]) => hash && matches(path)));
    };
  const byDefault = (nodes, more) => gated(nodes, { checkpoint: { files: ['dist'] }, ...more });
  const own = (nodes) => gated({ review: { approval: { files: ['dist'] } }, ...nodes });
  const late = [[100, 'review', 'approved']];
  const chain = (keys) => ({
    sign: { after: 'review', ...keys },
    ship: { after: 'sign', allow_failure: true },
  });
  const plain = { side_effects: [] };
  const extra = { sign: { 'dist/new': 'x' } };

  test.each([
    ['a change', byDefault(chain()), { sign: { 'dist/app': 'x' } }, /"dist\/app" changed.*"modifies"/],
    ['a deletion', byDefault(chain()), { sign: { 'dist/app': null } }, /"dist\/app" went missing/],
    [
      'a change beside modifies',
      byDefault(chain({ modifies: 'dist/new' })),
      { sign: { 'dist/app': 'x' } },
      /changed/,
    ],
    ["a new match of a gate's own before any effect", own(chain(plain)), extra, /"dist\/new" appeared/],
  ])('%s stops the effect', async (_, file, writes, reason) => {
    const run = await simulate(file, { decisions: late, hash: disk(writes) });
    expect([run.record.status, run.started]).toEqual(['failed', ['sign']]);
    expect(run.record.reason).toMatch(reason);
    const resumed = await simulate(file, {
      journal: run.journal,
      hash: disk(writes),
      decisions: [[500, 'review', 'approved']],
    });
    expect([resumed.eventsOf('gate_request').length, resumed.started]).toEqual([2, ['ship']]);
  });

  test.each([
    ['a default match that a node made', byDefault(chain(plain)), extra],
    ['one made while the gate waits', byDefault({ ...chain(), other: {} }), { other: extra.sign }],
    ["a new match of a gate's own that an effect made", own(chain()), extra],
    [
      'a declared change',
      own(chain({ ...plain, modifies: 'dist' })),
      { sign: { 'dist/app': 'x', 'dist/sig': 'y' } },
    ],
    ['a declared deletion', own(chain({ modifies: 'dist/app' })), { sign: { 'dist/app': null } }],
    [
      'a declared change beside another effect',
      byDefault({
        ...chain({ modifies: 'dist/app', for_each: [1, 2], max_parallel: 1 }),
        a: { after: 'review' },
        b: { after: 'a' },
      }),
      { sign: { 'dist/app': 'x' } },
    ],
  ])('%s is allowed, wherever the run crashes', async (_, file, writes) => {
    const { uncut } = await cutEverywhere(file, { decisions: late, hash: disk(writes) });
    expect([uncut.record.status, uncut.statuses.ship]).toEqual(['succeeded', 'succeeded']);
  });

  test('a node that modifies them may be retried, and they are pinned again after it', async () => {
    const file = byDefault({
      sign: { after: 'review', modifies: 'dist/app', idempotent: true, retry: { max_attempts: 2 } },
      spoil: { after: 'sign', ...plain },
      ship: { after: 'spoil' },
    });
    const run = await simulate(file, {
      decisions: late,
      results: { sign: ({ number }) => (number === 1 ? { failure: 'no' } : {}) },
      hash: disk({ sign: { 'dist/app': 'signed' }, spoil: { 'dist/app': 'other' } }),
    });
    expect([run.record.status, run.started]).toEqual(['failed', ['sign', 'sign', 'spoil']]);
  });

  test('modifies does not cover what changed before the node, or a gate that it is not behind', async () => {
    const sign = { ...plain, modifies: 'dist/app' };
    const before = byDefault({ spoil: { after: 'review', ...plain }, sign: { after: 'spoil', ...sign } });
    const spoilt = await simulate(before, { decisions: late, hash: disk({ spoil: { 'dist/app': 'x' } }) });
    expect([spoilt.record.status, spoilt.started]).toEqual(['failed', ['spoil']]);
    const two = byDefault({
      audit: { approval: {} },
      sign: { after: 'review', ...sign },
      ship: { after: ['sign', 'audit'] },
    });
    const decisions = [[1, 'audit', 'approved'], ...late];
    const run = await simulate(two, { decisions, hash: disk({ sign: { 'dist/app': 'x' } }) });
    expect(run.record.reason).toMatch(/"ship" was not started.*after "audit" was approved/);
  });

  test.each([
    ['while its gate waits', { other: {}, ship: { after: 'review' } }, late],
    [
      'while another gate waits, before other work',
      {
        audit: { approval: { files: [] } },
        other: { after: 'audit', ...plain },
        ship: { after: ['review', 'other'] },
      },
      [...approved, [100, 'audit', 'approved']],
    ],
    ['before a setup node runs again', { other: { setup: true }, ship: { after: 'review' } }, late],
  ])('a default match that no node made is a change: %s', async (_, nodes, decisions) => {
    const options = { decisions, hash: disk({}, [[50, { 'dist/stray': 'x' }]]) };
    const { journal } = await simulate(byDefault(nodes), { ...options, suspends: true });
    for (const resumed of [{}, { journal, at: 200 }]) {
      const run = await simulate(byDefault(nodes), { ...options, ...resumed });
      expect(run.record.reason).toMatch(/"dist\/stray" appeared/);
      expect(run.started).not.toContain('ship');
    }
  });

  test('a loop that builds again pins again', async () => {
    const nodes = {
      build: {},
      review: { after: 'build', approval: {} },
      ship: { after: 'review', idempotent: true },
    };
    const loops = { l: { nodes: Object.keys(nodes), exit_when: 'loop.iteration == 2', max_iterations: 2 } };
    const hash = (_, __, events) => ({
      app: `${events.filter((e) => e.type === 'node_start' && e.node === 'build').length}`,
    });
    const run = await simulate(byDefault(nodes, { loops }), { decisions: [...approved, ...late], hash });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['build', 'ship', 'build', 'ship']]);
  });
});

describe('an effect that fails', () => {
  const state = { receipt: { type: 'string' } };
  const exit = (exitCode) => ({ exitCode, failure: 'no' });
  const again = async (keys, pay) => {
    const file = { state, nodes: withBodies({ pay: { side_effects: ['bank'], ...keys } }) };
    const { journal } = await simulate(file, { results: { pay } });
    const { started, record } = await simulate(file, { journal, suspends: true });
    return [started, record.unsure()];
  };

  test.each([124, 130, 137, 143, 0])(
    'with exit code %d is in doubt, unless it is idempotent',
    async (code) => {
      expect(await again({}, exit(code))).toEqual([[], ['pay']]);
      expect(await again({ idempotent: true }, exit(code))).toEqual([['pay'], []]);
    },
  );
  test('for want of a declared write is in doubt', async () => {
    expect(await again({ writes: 'receipt' }, {})).toEqual([[], ['pay']]);
  });
  test('with another exit code runs again', async () => {
    expect(await again({}, exit(1))).toEqual([['pay'], []]);
  });
});

test('idempotency keys follow the scope that the run began with, or else its id', async () => {
  const file = { nodes: withBodies({ pay: {} }) };
  const keyOf = async (options) => (await simulate(file, options)).attempts[0].idempotencyKey();
  const key = await keyOf({ begin: { runId: 'a', idempotencyScope: 'job' } });
  const begin = { runId: 'b', idempotencyScope: 'job' };
  const { journal } = await simulate(file, { begin, results: { pay: { failure: 'no' } } });
  expect([await keyOf({ begin }), await keyOf({ journal })]).toEqual([key, key]);
  expect(await keyOf({ begin: { runId: 'a' } })).not.toBe(await keyOf({ begin: { runId: 'b' } }));
});

import { simulate, withBodies } from '../support/simulation.js';
import { spec } from '../support/spec.js';

const no = { failure: 'no', exitCode: 1, takes: 1 };
const graph = (nodes, keys = {}) => ({ nodes: withBodies(nodes), ...keys });
const goingOn = (nodes, keys = {}) => graph(nodes, { fail_fast: false, ...keys });
const envOf = ({ attempts }, label) => attempts.find((attempt) => attempt.label === label).env;

describe('a quorum of tolerated nodes', () => {
  const file = (keys = {}) =>
    graph({
      a: { allow_failure: true, ...keys },
      b: { allow_failure: true },
      c: { allow_failure: true },
      ship: { after: ['a', 'b', 'c'], join: { quorum: 2 } },
    });

  test('is met by two successes, and not by a failure and a success', async () => {
    const run = await simulate(file(), { results: { a: no, c: { takes: 50 } } });
    expect([run.record.status, run.record.node('ship').startedAt]).toEqual(['succeeded', 50]);
  });

  test('fails once it is out of reach, and a resume repeats what failed', async () => {
    const first = await simulate(file(), { results: { a: { ...no, takes: 20 }, b: { ...no, takes: 20 } } });
    expect(first.record.reason).toBe(
      '"ship" failed: it needs 2 of its 3 dependencies to succeed, but "a" and "b" failed',
    );
    const run = await simulate(file(), { journal: first.journal });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['a', 'b', 'ship']]);
  });

  test('never has a resume repeat an effect that may have happened', async () => {
    const effect = file({ side_effects: 'x' });
    const { journal } = await simulate(effect, { results: { a: { ...no, exitCode: 137 }, b: no } });
    expect((await simulate(effect, { journal })).started).toEqual(['b', 'c', 'ship']);
  });

  test('stays met in a journal whose join started on failures', async () => {
    const old = file();
    old.nodes.ship.join = 'all';
    const { journal } = await simulate(old, { results: { a: no, b: no, c: no, ship: { takes: 5 } } });
    const run = await simulate(file(), { journal: journal.slice(0, -2) });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['ship']]);
  });
});

describe('items', () => {
  const file = (keys, top) =>
    graph(
      { each: { for_each: [1, 2, 3], max_parallel: 1, writes: 'seen', ...keys }, next: { after: 'each' } },
      { state: { seen: { type: 'array', merge: 'append' } }, ...top },
    );
  const good = { each: ({ item }) => ({ output: { seen: [item.value] } }) };
  const results = { ...good, 'each[1]': no };

  test('all run with allow_failure, and the good ones keep their results', async () => {
    const run = await simulate(file({ allow_failure: true }), { results });
    expect([run.record.status, run.state.seen]).toEqual(['succeeded', [1, 3]]);
    expect(run.attempts.at(-1).state['workflow:each']).toEqual([{ seen: [1] }, null, { seen: [3] }]);
    expect(run.record.node('each').reason).toBe('1 of 3 items failed; item 1: no');
  });

  test.each([
    [{ fail_fast: false }, {}],
    [{}, { fail_fast: false }],
  ])('all run with %j and %j, and a resume repeats the failed one', async (keys, top) => {
    const first = await simulate(file(keys, top), { results });
    expect([first.record.status, first.started, first.state.seen]).toEqual([
      'failed',
      ['each[0]', 'each[1]', 'each[2]'],
      [],
    ]);
    const run = await simulate(file(keys, top), { journal: first.journal, results: good });
    expect([run.started, run.state.seen]).toEqual([
      ['each[1]', 'next'],
      [1, 2, 3],
    ]);
  });

  test('that a journal left out after a tolerated failure stay out', async () => {
    const { journal } = await simulate(file({ allow_failure: true, fail_fast: true }), { results });
    const run = await simulate(file({ allow_failure: true }), { journal: journal.slice(0, -2) });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['next']]);
  });

  test('that were killed and tolerated are not repeated after a cancellation', async () => {
    const effect = file({ allow_failure: true, side_effects: 'x' });
    const killed = { ...good, 'each[0]': { ...no, exitCode: 137 } };
    const { journal } = await simulate(effect, { results: killed, signalAt: 5 });
    const run = await simulate(effect, { journal, results: good, resolve: () => 'retry' });
    expect(run.started).toEqual(['each[1]', 'each[2]', 'next']);
  });
});

describe('fail_fast: false', () => {
  const beside = { slow: {}, beside: { after: 'slow' } };

  test('blocks only descendants, then ends the run, and a resume repeats only those', async () => {
    const file = goingOn({ bad: { on_failure: 'tell' }, behind: { after: 'bad' }, ...beside, tell: {} });
    const first = await simulate(file, { results: { bad: no } });
    expect([first.record.status, first.started]).toEqual(['failed', ['bad', 'slow', 'beside', 'tell']]);
    const run = await simulate(file, { journal: first.journal });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['bad', 'behind']]);
  });

  test('lets no join past a rejected gate, and the rejection outranks an earlier failure', async () => {
    const file = goingOn({
      bad: {},
      gate: { approval: {} },
      ...beside,
      ship: { after: ['gate', 'slow'], join: 'any', may_skip: 'gate' },
    });
    const run = await simulate(file, { results: { bad: no }, decisions: [[5, 'gate', 'rejected']] });
    expect([run.record.status, run.record.isOver, run.started]).toEqual([
      'rejected',
      true,
      ['bad', 'slow', 'beside'],
    ]);
  });

  test('keeps a rejection through a cancellation', async () => {
    const file = goingOn({ gate: { approval: {} }, ship: { after: 'gate' }, ...beside });
    const run = await simulate(file, { decisions: [[2, 'gate', 'rejected']], signalAt: 5 });
    expect([run.record.isOver, run.started]).toEqual([true, ['slow']]);
  });

  test('keeps a failure through a suspension', async () => {
    const file = goingOn({ bad: {}, gate: { approval: {} }, ship: { after: 'gate' } });
    const { journal, record } = await simulate(file, { results: { bad: no }, suspends: true });
    const run = await simulate(file, { journal, decisions: [[50, 'gate', 'approved']] });
    expect([record.status, run.record.status, run.started]).toEqual(['suspended', 'failed', ['ship']]);
  });

  test('stops only the members of a loop that times out', async () => {
    const loops = { l: { nodes: 'again', exit_when: 'false', timeout: '5ms' } };
    const run = await simulate(goingOn({ again: {}, next: { after: 'again' }, ...beside }, { loops }));
    expect([run.record.status, run.statuses]).toEqual([
      'exhausted',
      { again: 'cancelled', next: 'blocked', slow: 'succeeded', beside: 'succeeded' },
    ]);
  });

  const decision = { status: 'rejected', by: ['bob'], reason: null, fields: {}, at: '' };
  const vetoing = (veto) => ({ controller: () => ({ confirm: async () => veto }) });
  test.each([
    ['a revocation', 'rejected', vetoing({ revoked: 'gate', decision, used: ['no'] })],
    ['an abort', 'cancelled', vetoing({ ending: 'cancelled', reason: 'aborted' })],
    ['a signal', 'cancelled', { signalAt: 1 }],
    ['a checkpoint error', 'failed', { save: () => Promise.reject(new Error('full')) }],
  ])('still stops everything at %s', async (_, status, options) => {
    const file = goingOn({ ...beside, gate: { approval: {} }, ship: { after: 'gate' } });
    const run = await simulate(file, { decisions: [[2, 'gate', 'approved']], ...options });
    expect([run.record.status, run.started, run.statuses.slow]).toEqual([status, ['slow'], 'cancelled']);
  });
});

test('max_delay caps the wait, and exit_codes picks the failures to retry, a timeout as 124', async () => {
  const retry = { max_attempts: 9, delay: '10ms', backoff: 10, max_delay: '50ms', exit_codes: [75, 124] };
  const ends = [{ ...no, exitCode: 75 }, { takes: 1000 }, { ...no, exitCode: 75 }, no];
  const run = await simulate(graph({ a: { retry, timeout: '20ms' } }), {
    results: ({ number }) => ends[number - 1],
  });
  expect([run.record.status, run.eventsOf('retry').map(({ due, at }) => due - at)]).toEqual([
    'failed',
    [10, 50, 50],
  ]);
});

describe('compensate.when', () => {
  const file = (when, keys) =>
    graph({ a: { compensate: { run: 'true', when }, ...keys }, b: { after: 'a' }, c: { after: 'b' } });

  test('is asked for each item', async () => {
    const run = await simulate(file('item != 2', { for_each: [1, 2, 3] }), { results: { b: no } });
    expect(run.started.slice(4)).toEqual(['a[2]:compensation', 'a[0]:compensation']);
  });

  test('leaves the run resumable when false, and is asked again at the next ending', async () => {
    const undone = file("failure.node == 'c'");
    const first = await simulate(undone, { results: { b: no } });
    expect([first.started, first.statuses.a, first.record.isOver]).toEqual([['a', 'b'], 'succeeded', false]);
    const run = await simulate(undone, { journal: first.journal, results: { c: no } });
    expect(run.started).toEqual(['b', 'c', 'a:compensation']);
  });

  test('fails the compensation when it has no answer', async () => {
    const run = await simulate(file('fromJSON(failure.node)'), { results: { b: no } });
    expect([run.started, run.record.node('a').compensations.get(undefined).status]).toEqual([
      ['a', 'b'],
      'failed',
    ]);
  });
});

describe('exports', () => {
  test('reach handlers and finally, from failed nodes too, and each compensation keeps its own', async () => {
    const compensate = { run: 'true' };
    const file = graph(
      {
        a: { compensate },
        b: { after: 'a', for_each: [1, 2], compensate },
        c: { after: 'b', on_failure: 'tell' },
        tell: {},
        down: {},
      },
      { finally: 'down' },
    );
    const results = {
      a: { env: { STACK: 'a' }, path: ['/a'] },
      b: ({ label }) => (label.endsWith('compensation') ? {} : { env: { STACK: label } }),
      'a:compensation': {},
      c: { ...no, env: { STACK: 'c', LATE: 'yes' }, path: ['/c'] },
      tell: { env: { TOLD: 'yes' } },
    };
    const run = await simulate(file, { results });
    expect(envOf(run, 'a:compensation')).toEqual({ STACK: 'a', LATE: 'yes' });
    expect(envOf(run, 'b[0]:compensation').STACK).toBe('b[0]');
    expect(envOf(run, 'tell')).toEqual({ STACK: 'c', LATE: 'yes' });
    expect(run.attempts.at(-1)).toMatchObject({ env: { STACK: 'c', TOLD: 'yes' }, path: ['/c', '/a'] });
  });

  test('of the branches of a failed group reach its route', async () => {
    const run = 'true';
    const branch = { run, failure: { classification: 'terminal', on_failure: 'down' } };
    const file = spec({
      nodes: { fork: { run }, x: branch, y: branch, meet: { join: { strategy: 'all' } }, down: { run } },
      edges: ['fork > x > meet', 'fork > y > meet', 'meet > done', 'down > failed'],
      parallel_groups: [{ source: 'fork', branches: ['x', 'y'], join: 'meet', on_partial_failure: 'down' }],
    });
    const results = { x: { env: { STACK: 'x' } }, y: { ...no, takes: 20 } };
    expect(envOf(await simulate(file, { results }), 'down').STACK).toBe('x');
  });
});

import { graphOf, simulate, withBodies } from '../support/simulation.js';

const fails = { failure: 'exited with code 1', exitCode: 1 };
const startTimes = (run) => run.eventsOf('node_start').map(({ node, at }) => [node, at]);

describe('readiness', () => {
  test('a node starts as soon as its own dependencies are done, with no waves', async () => {
    const nodes = withBodies({ slow: {}, quick: {}, next: { after: 'quick' } });
    const run = await simulate({ nodes }, { results: { slow: { takes: 500 } } });
    expect(startTimes(run)).toEqual([
      ['slow', 0],
      ['quick', 0],
      ['next', 10],
    ]);
  });

  test('a plain join takes no slot', async () => {
    const nodes = { a: { run: 'true' }, b: { run: 'true' }, join: { after: 'a' } };
    const run = await simulate({ concurrency: 1, nodes });
    expect(run.record.node('join')).toMatchObject({ status: 'succeeded', endedAt: 10, visits: 1 });
  });

  test('each skip has its cause', async () => {
    const nodes = withBodies({
      a: {},
      off: { when: "inputs.mode == 'full'" },
      child: { after: 'off' },
      quorum: { after: ['a', 'off'], join: { quorum: 2 } },
    });
    const run = await simulate(
      { inputs: { mode: { type: 'string' } }, nodes },
      { inputs: { mode: 'quick' } },
    );
    expect(run.eventsOf('node_skip')).toMatchObject([
      { node: 'off', guard: "inputs.mode == 'full'", values: { 'inputs.mode': 'quick' } },
      { node: 'child', reason: '"off" was skipped', causes: ['off'] },
      { node: 'quorum', reason: '"off" was skipped, so 2 cannot succeed' },
    ]);
  });

  test('a graph that got past the checks with a cycle ends as a deadlock', async () => {
    const graph = graphOf({ nodes: withBodies({ a: {}, b: { after: 'a' }, free: {} }) });
    graph.nodes.get('a').incoming = [{ from: 'b', to: 'a', at: [] }];
    const { record, statuses } = await simulate(graph);
    expect(record).toMatchObject({
      status: 'failed',
      reason: expect.stringMatching(/deadlock.*"a" and "b"/),
    });
    expect(statuses).toEqual({ a: 'blocked', b: 'blocked', free: 'succeeded' });
  });

  test('a skip runs down a chain of 20,000 nodes', async () => {
    const chain = Array.from({ length: 20_000 }, (_, i) => [
      `n${i}`,
      i ? { after: `n${i - 1}` } : { when: '1 == 2' },
    ]);
    const { record } = await simulate({ nodes: Object.fromEntries(chain) });
    expect([record.status, record.node('n19999').status]).toEqual(['succeeded', 'skipped']);
  });
});

describe('guards', () => {
  const guarded = (when) => ({ nodes: withBodies({ a: {}, b: { after: 'a', when } }) });

  test('one that holds is journalled with what it read', async () => {
    const run = await simulate(guarded('nodes.A.outputs.n > 1'), { results: { a: { output: { n: 2 } } } });
    expect(run.eventsOf('edge_selected')).toMatchObject([
      { from: ['a'], to: 'b', values: { 'nodes.A.outputs.n': 2 } },
    ]);
  });

  test.each([
    ['nodes.a.outputs.flag', /guard of "b".*text 'false'/],
    ['fromJSON(nodes.a.outputs.broken)', /guard of "b".*has no value/],
  ])('%s fails the run and is named', async (when, reason) => {
    const run = await simulate(guarded(when), { results: { a: { output: { flag: 'false', broken: '{' } } } });
    expect(run.record).toMatchObject({ status: 'failed', reason: expect.stringMatching(reason) });
    expect(run.started).toEqual(['a']);
  });

  test('one can protect a variable that has no value', async () => {
    const b = {
      after: 'a',
      when: "env.GO == 'yes'",
      env: { GO: 'no', BAD: '${{ fromJSON(nodes.a.outputs.x) }}' },
    };
    const { statuses } = await simulate(
      { nodes: withBodies({ a: {}, b }) },
      { results: { a: { output: { x: '{' } } } },
    );
    expect(statuses.b).toBe('skipped');
  });
});

describe('retries and time', () => {
  test('retries back off, keep their key, and hold no slot meanwhile', async () => {
    const nodes = withBodies({ flaky: { retry: { max_attempts: 3 } }, other: {} });
    const run = await simulate(
      { concurrency: 1, nodes },
      { results: { flaky: ({ number }) => (number < 3 ? fails : {}) } },
    );
    expect(startTimes(run)).toEqual([
      ['flaky', 0],
      ['other', 10],
      ['flaky', 1010],
      ['flaky', 3020],
    ]);
    expect(new Set(run.attempts.map((attempt) => attempt.idempotencyKey())).size).toBe(2);
    expect(run.record.node('flaky')).toMatchObject({ status: 'succeeded', attempts: 3, visits: 1 });
  });

  test('a timeout is for each attempt', async () => {
    const nodes = withBodies({ hang: { timeout: '2s', retry: { max_attempts: 2, delay: '1s' } } });
    const { record } = await simulate({ nodes }, { results: { hang: { takes: 1e6 } } });
    expect(record.node('hang')).toMatchObject({
      status: 'failed',
      reason: 'timed out after 2s',
      endedAt: 5000,
    });
  });

  test('a failure elsewhere ends a wait for a retry', async () => {
    const nodes = withBodies({ flaky: { retry: { max_attempts: 5, delay: '1h' } }, bad: {} });
    const run = await simulate({ nodes }, { results: { flaky: fails, bad: { ...fails, takes: 50 } } });
    expect([run.statuses, run.record.endedAt]).toEqual([{ flaky: 'cancelled', bad: 'failed' }, 50]);
  });

  const beside = withBodies({ work: {}, apply: { side_effects: ['infra'] }, later: { after: 'apply' } });
  const long = { work: { takes: 5000 }, apply: { takes: 5000 } };

  test("the graph's timeout lets a side effect finish", async () => {
    const run = await simulate({ timeout: '1s', nodes: beside }, { results: long });
    expect(run.record).toMatchObject({ status: 'failed', reason: 'the graph timed out after 1s' });
    expect(run.statuses).toEqual({ work: 'cancelled', apply: 'succeeded', later: 'blocked' });
  });

  test('a signal stops a side effect too, even while the run winds down', async () => {
    const run = await simulate({ timeout: '1s', nodes: beside }, { results: long, signalAt: 2000 });
    expect(run.eventsOf('node_end').at(-1)).toMatchObject({
      node: 'apply',
      status: 'cancelled',
      cut_off: true,
      at: 2000,
    });
  });
});

import { simulate, withBodies } from '../support/simulation.js';

const fails = { failure: 'exited with code 1' };
const undone = { side_effects: 'x', compensate: { run: 'true' } };
const saga = (more = {}) => ({
  finally: ['tidy', 'report'],
  nodes: withBodies({
    a: undone,
    b: { after: 'a', for_each: [1, 2], max_parallel: 1, ...undone },
    c: { after: 'b', on_failure: 'tell' },
    tell: { env: { WHAT: '${{ failure.node }}: ${{ failure.reason }}' } },
    page: { after: 'tell' },
    tidy: {},
    report: {},
    ...more,
  }),
});
const work = ['a', 'b[0]', 'b[1]', 'c'];
const undoing = ['b[1]:compensation', 'b[0]:compensation', 'a:compensation'];

test('on success the handler counts as skipped, and finally runs', async () => {
  const run = await simulate(saga({ both: { after: ['tell', 'c'] } }));
  expect(run.started).toEqual([...work, 'both', 'tidy', 'report']);
  expect(run.statuses).toMatchObject({ tell: 'skipped', page: 'skipped' });
});

test('a failure compensates newest first and goes on past one that fails, then come handlers and finally', async () => {
  const run = await simulate(saga(), { results: { c: fails, 'b[0]:compensation': fails, tidy: fails } });
  expect(run.started).toEqual([...work, ...undoing, 'tell', 'page', 'tidy', 'report']);
  expect(run.attempts.find(({ label }) => label === 'tell').env.WHAT).toBe('c: exited with code 1');
  expect(run.record).toMatchObject({
    status: 'failed',
    reason: '"c" failed: exited with code 1',
    isOver: true,
  });
  expect(run.record.node('b').compensations.get(0).status).toBe('failed');
});

test('a failing finally node fails the run and undoes nothing', async () => {
  const run = await simulate(saga(), { results: { tidy: fails } });
  expect([run.record.status, run.started]).toEqual(['failed', [...work, 'tidy', 'report']]);
  expect((await simulate(saga(), { journal: run.journal })).started).toEqual(['tidy', 'report']);
});

test('cancellation runs finally and nothing else', async () => {
  const run = await simulate(saga(), { signalAt: 35 });
  expect([run.record.status, run.started]).toEqual(['cancelled', [...work, 'tidy', 'report']]);
});

test('a signal during compensation skips to finally, and a resume finishes the undoing', async () => {
  const first = await simulate(saga(), { results: { c: fails }, signalAt: 55 });
  expect([first.started.slice(4), first.record.isOver]).toEqual([
    [...undoing.slice(0, 2), 'tidy', 'report'],
    false,
  ]);
  const run = await simulate(saga(), { journal: first.journal, resolve: () => 'assume-done' });
  expect([run.started, run.record.status, run.record.isOver]).toEqual([
    ['a:compensation', 'tell', 'page'],
    'failed',
    true,
  ]);
});

describe('without compensations', () => {
  const file = {
    finally: 'tidy',
    nodes: withBodies({
      build: { on_failure: 'tell' },
      review: { after: 'build', approval: { on_rejected: 'tell' } },
      tell: { on_failure: 'page' },
      page: {},
      tidy: {},
    }),
  };

  test('handlers and finally run again at the next ending, but not on suspension', async () => {
    const failed = await simulate(file, { results: { build: fails } });
    const waiting = await simulate(file, { journal: failed.journal, suspends: true });
    const rejected = await simulate(file, {
      journal: waiting.journal,
      decisions: [[900, 'review', 'rejected']],
    });
    expect([failed, waiting, rejected].map((run) => [run.record.status, ...run.started])).toEqual([
      ['failed', 'build', 'tell', 'tidy'],
      ['suspended', 'build'],
      ['rejected', 'tell', 'tidy'],
    ]);
  });

  test('a handler that fails has its own', async () => {
    const run = await simulate(file, { results: { build: fails, tell: fails } });
    expect(run.started).toEqual(['build', 'tell', 'page', 'tidy']);
  });
});

test('a handler that counted as skipped still runs if what follows then fails', async () => {
  const nodes = withBodies({
    a: { on_failure: 'first' },
    first: {},
    second: {},
    late: { after: ['a', 'first'], on_failure: 'second' },
  });
  expect((await simulate({ nodes }, { results: { late: fails } })).started).toEqual(['a', 'late', 'second']);
});

test('a compensation sees the item and output of the pass that succeeded', async () => {
  const undoing = (value) => ({
    when: 'loop.iteration == 1',
    compensate: { run: 'true', env: { WHAT: value } },
  });
  const file = {
    loops: { twice: { nodes: ['one', 'each', 'check'], exit_when: 'false', max_iterations: 2 } },
    nodes: withBodies({
      one: undoing('${{ nodes.one.outputs.id }}'),
      each: { for_each: ['x'], ...undoing('${{ item }}') },
      check: {},
    }),
  };
  const { attempts } = await simulate(file, { results: { one: { output: { id: '7' } } } });
  expect(attempts.slice(-2).map(({ env }) => env.WHAT)).toEqual(['x', '7']);
  expect(attempts.at(-1).state['workflow:one']).toEqual({ id: '7' });
});

test.each(['tell', 'page', 'tidy'])('"%s" runs too late to have a compensation', async (id) => {
  const file = saga();
  file.nodes[id].compensate = { run: 'true' };
  await expect(simulate(file)).rejects.toThrow('misplaced-compensation');
});

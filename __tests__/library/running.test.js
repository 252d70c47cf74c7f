import { setTimeout as sleep } from 'node:timers/promises';
import { Workflow } from '../../src/library/index.js';

const never = () => new Promise(() => {});
const failureOf = (running) =>
  running.then(
    () => Promise.reject(new Error('it succeeded')),
    (error) => error,
  );
const throwing = (thrown) => () => {
  throw thrown;
};

test.each([[undefined], [() => {}]])('outputs keep their identity, with the listener %p', async (onEvent) => {
  const ring = { size: 1n };
  ring.self = ring;
  const values = [new Date(), undefined, null, ring, new Map(), () => 1];
  const builder = Workflow.builder();
  values.forEach((value, index) => builder.function(`n${index}`, () => value));
  builder
    .function('last', (state) => state.get('workflow:n3'))
    .after('n3')
    .when((state) => state.get('workflow:n3') === ring);
  const run = await builder.build().run({}, { onEvent });
  values.forEach((value, index) => expect(run.outputs[`n${index}`]).toBe(value));
  expect(run.outputs.last).toBe(ring);
  expect(run.state.has('workflow:n1')).toBe(true);
});

test("runs share nothing, and leave the caller's state alone", async () => {
  const flow = Workflow.builder()
    .field('seen', { default: [] })
    .function('note', async (state) => {
      state.get('seen').push(state.get('who'));
      await sleep(1);
      state.set('who', state.get('who').toUpperCase());
    })
    .join('onlyA')
    .after('note')
    .when((state) => state.get('who') === 'A')
    .build();
  const given = new Map([['who', 'a']]);
  const [a, b] = await Promise.all([flow.run(given), flow.run(Object.freeze({ who: 'b' }))]);
  expect([a.skipped, b.skipped, a.state.get('seen'), b.state.get('seen')]).toEqual([
    [],
    ['onlyA'],
    ['a'],
    ['b'],
  ]);
  expect([...given]).toEqual([['who', 'a']]);
});

test.each([[new Error('no')], ['text'], [undefined], [null], [Object.create(null)], [Symbol('s')]])(
  'a function that throws %p fails its node',
  async (thrown) => {
    const flow = Workflow.builder()
      .join('ok')
      .function('bad', throwing(thrown))
      .after('ok')
      .join('next')
      .after('bad');
    const error = await failureOf(flow.build().run());
    expect(error).toMatchObject({ code: 'node-failed', nodeId: 'bad' });
    expect(error.cause).toBe(thrown);
    expect(error.run).toMatchObject({
      status: 'failed',
      outputs: { ok: {} },
      nodes: { next: { status: 'blocked' } },
    });
  },
);

test.each([
  ['boom', throwing(new Error('boom'))],
  ['promise', async () => false],
  ['promise', () => Promise.reject(new Error('late'))],
  ["'false'", () => 'false'],
])('a guard with no sound answer fails the run by name: %s', async (words, guard) => {
  const error = await failureOf(Workflow.builder().function('a', never).when(guard).build().run());
  expect(error).toMatchObject({ code: 'guard-failed', nodeId: 'a', message: expect.stringContaining(words) });
});

test('an attempt that ignores its signal times out, and is retried under the same key', async () => {
  const contexts = [];
  const flow = Workflow.builder()
    .function('slow', (_, context) => (contexts.push(context) === 1 ? never() : context.attempt))
    .timeout(100)
    .retry({ max_attempts: 2, delay: 0 });
  expect((await flow.build().run()).outputs.slow).toBe(2);
  expect(contexts.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  expect(contexts[0].idempotencyKey).toBe(contexts[1].idempotencyKey);
});

test('a cancellation stops waiting for a function, and still runs finally', async () => {
  const stopper = new AbortController();
  const flow = Workflow.builder()
    .function('stuck', () => (stopper.abort('enough'), never()))
    .function('tidy', () => 'tidied')
    .finally('tidy')
    .build();
  const error = await failureOf(flow.run({}, { signal: stopper.signal }));
  expect(error).toMatchObject({ code: 'cancelled', cause: 'enough', run: { outputs: { tidy: 'tidied' } } });
  expect(await failureOf(flow.run({}, { signal: stopper.signal }))).toMatchObject({
    code: 'cancelled',
    run: undefined,
  });
});

test('a loop that never waits can be cancelled by a timer', async () => {
  const flow = Workflow.builder()
    .function('spin', () => 1)
    .loop('l', { nodes: ['spin'], exit_when: () => false, max_iterations: 1e9 });
  expect((await failureOf(flow.build().run({}, { signal: AbortSignal.timeout(10) }))).code).toBe('cancelled');
});

test('after a failure a side effect finishes, is undone, and the handler hears why', async () => {
  const story = [];
  const flow = Workflow.builder()
    .function('apply', () => sleep(20, 'stack'))
    .sideEffects('cloud')
    .compensate((state) => story.push(`undo ${state.get('workflow:apply')}`))
    .function('bad', () => sleep(1).then(throwing(new Error('no'))))
    .onFailure('tell')
    .function('tell', (_, { failure }) => story.push(failure));
  const { run } = await failureOf(flow.build().run());
  expect(story).toEqual(['undo stack', { node: 'bad', reason: 'no' }]);
  expect(run.outputs.apply).toBe('stack');
});

test('items keep their identity and order, and write to fields', async () => {
  const days = [new Date(1), new Date(2), new Date(3)];
  const run = await Workflow.builder()
    .field('total', { merge: 'reduce', reducer: 'sum' })
    .function('each', (_, { item, index }) => sleep(6 - index * 3, { item, total: item.getTime() }))
    .forEach((state) => state.get('days'), { max_parallel: 2 })
    .when((_, { item }) => item !== days[1])
    .writes('total')
    .function('none', never)
    .forEach([])
    .function('read', (_, { item }) => item * 2)
    .after('each')
    .forEach('nodes.each.outputs.*.total')
    .when('state.total == 14')
    .build()
    .run({ days, total: 10 });
  expect(run.outputs.each[2].item).toBe(days[2]);
  expect(run.outputs).toMatchObject({ each: [{ total: 1 }, null, { total: 3 }], none: [], read: [2, 6] });
});

test('a loop exits, or is exhausted when it stalls', async () => {
  const flow = Workflow.builder()
    .function('count', (state, { iteration }) => Math.min(iteration, state.get('most')))
    .loop('l', {
      nodes: ['count'],
      exit_when: (state) => state.get('workflow:count') === 4,
      progress: (state) => state.get('workflow:count'),
      max_iterations: 9,
    })
    .build();
  expect((await flow.run({ most: 9 })).nodes.count.visits).toBe(4);
  expect(await failureOf(flow.run({ most: 2 }))).toMatchObject({
    code: 'exhausted',
    run: { nodes: { count: { visits: 3 } } },
  });
});

test('events and messages are redacted, and a failing listener is only logged', async () => {
  const [events, lines] = [[], []];
  const flow = Workflow.builder()
    .field('pass', { sensitive: true })
    .function('login', () => ({ pass: 'hunter2-hunter2' }))
    .writes('pass')
    .function('use', (state) => throwing(new Error(`bad ${state.get('pass')}`))())
    .after('login');
  const onEvent = (event) => (events.push(event) % 2 ? throwing(1)() : Promise.reject(new Error('deaf')));
  const error = await failureOf(
    flow.build().run({}, { onEvent, log: { write: (line) => lines.push(line) } }),
  );
  expect(error.message).toBe('"use" failed: bad ***');
  expect(events.at(-1).type).toBe('run_end');
  expect(JSON.stringify(events)).not.toContain('hunter2');
  expect(lines).toContain('A listener failed: deaf\n');
  expect(error.run.state.get('pass')).toBe('hunter2-hunter2');
});

test('an AbortController given in place of its signal is refused before anything runs', async () => {
  const workflow = Workflow.builder().function('a', throwing('it ran')).build();
  const error = await failureOf(workflow.run({}, { signal: new AbortController() }));
  expect([error.code, error.message]).toEqual(['invalid-input', expect.stringContaining('AbortSignal')]);
});

test('null stands for no state and no options', async () => {
  const workflow = Workflow.builder()
    .function('a', () => 1)
    .build();
  expect((await workflow.run(null, null)).outputs).toEqual({ a: 1 });
});

test.each([[undefined], [7], [new URL('https://example.test/graph.yml')]])(
  '%p is no path to load',
  (path) => {
    expect(() => Workflow.load(path)).toThrow(expect.objectContaining({ code: 'invalid-graph' }));
  },
);

test("a copy of a function's context has its signal, which a timeout aborts even if it is read late", async () => {
  let context;
  const flow = Workflow.builder()
    .function('slow', (_, given) => ((context = given), never()))
    .timeout(1);
  await failureOf(flow.build().run());
  expect({ ...context }).toMatchObject({
    attempt: 1,
    idempotencyKey: expect.stringMatching(/^[0-9a-f]{32}$/),
    signal: { aborted: true },
  });
});

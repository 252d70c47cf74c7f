import fs from 'node:fs';
import path from 'node:path';
import { Workflow, WorkflowController } from '../../src/library/index.js';
import { jest } from '@jest/globals';

const newFolder = () => fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'durable-'));
const open = (builder, options) => builder.build().durable({ stateDir: newFolder(), ...options });
const codeOf = (promise) => promise.catch(({ code }) => code);

function order(calls, ship = () => 'shipped') {
  const noting = (name, work) => (state, context) => (calls.push(name), work?.(state, context));
  const charge = (state) => {
    state.get('notes')?.push('paid');
    state.set('receipt', 'r1').delete('draft');
    return { cents: state.get('cents') };
  };
  return Workflow.builder()
    .function('charge', noting('charge', charge))
    .sideEffects('bank')
    .approval('review', { message: 'Ship for ${{ nodes.charge.outputs.cents }}?' })
    .after('charge')
    .function('ship', noting('ship', ship))
    .after('review')
    .function('tidy', noting('tidy'))
    .finally('tidy');
}

test('outputs and state come back from the folder, and racing calls do everything once', async () => {
  const calls = [];
  const runs = open(order(calls, (state, { outputs }) => [outputs.charge, outputs.review.by]));
  const given = { cents: 7, notes: [], draft: true };
  for (const run of await Promise.all([runs.start('a', given), runs.start('a', { cents: 8 })]))
    expect(run).toMatchObject({
      id: 'a',
      status: 'suspended',
      waiting: [{ id: 'review', message: 'Ship for 7?' }],
    });
  const ends = await Promise.all([1, 2].map(() => runs.approve('a', 'review', { by: 'al' })));
  for (const { status, outputs, state } of [...ends, await runs.get('a'), await runs.start('a')]) {
    expect([status, outputs.ship]).toEqual(['succeeded', [{ cents: 7 }, ['al']]]);
    expect(['notes', 'receipt', 'draft', 'workflow:tidy'].map((key) => state.get(key))).toEqual([
      ['paid'],
      'r1',
      undefined,
      undefined,
    ]);
  }
  expect([calls, given.notes]).toEqual([['charge', 'ship', 'tidy'], []]);
  expect(await codeOf(runs.reject('a', 'review'))).toBe('too-late');
  expect(await codeOf(runs.approve('a', 'reveiw'))).toBe('invalid-input');
  expect(await codeOf(runs.approve('b', 'review'))).toBe('unknown-run');
});

test.each([
  ['a nested value', (cart) => void (cart.lines[0].count = 2)],
  ['a longer list', (cart) => void cart.lines.push(null)],
  ['a shorter list', (cart) => void cart.lines.pop()],
  ['a new key', (cart) => void (cart.notes.gift = true)],
  ['a removed key', (cart) => void delete cart.notes],
  ['a key set to undefined', (cart) => void (cart.notes = undefined)],
  ['a list in place of an object', (cart) => void (cart.notes = [])],
  [
    'the order of keys',
    (cart) => {
      const { lines } = cart;
      delete cart.lines;
      cart.lines = lines;
    },
  ],
])('a change to an object that an earlier function put in the state is stored: %s', async (_, change) => {
  const cart = { lines: [{ count: 1 }], notes: {} };
  const runs = open(
    Workflow.builder()
      .function('fill', (state) => void state.set('cart', cart).set('step', 1))
      .function('idle', () => {})
      .after('fill')
      .function('change', (state) => {
        state.set('step', 2);
        change(cart);
      })
      .after('idle'),
  );
  await runs.start('a');
  const { state } = await runs.get('a');
  expect([JSON.stringify(state.get('cart')), state.get('step')]).toEqual([JSON.stringify(cart), 2]);
});

test('any text is an id', async () => {
  const stateDir = path.join(newFolder(), 'state');
  const runs = open(
    Workflow.builder().function('a', () => 1),
    { stateDir },
  );
  const ids = ['', '../../x', 'A', 'a', '\0\n', '\ud800', '\ud801', 'x'.repeat(5000)];
  for (const id of ids) await runs.start(id);
  expect((await runs.list()).map(({ id }) => id).sort()).toEqual(ids.sort());
  expect(fs.readdirSync(path.dirname(stateDir))).toEqual(['state']);
});

test('a decision reaches a run that another call owns', async () => {
  let finish, begun;
  const hasBegun = new Promise((resolve) => (begun = resolve));
  const slow = () => (begun(), new Promise((resolve) => (finish = resolve)));
  const runs = open(
    Workflow.builder()
      .approval('ok')
      .function('slow', slow)
      .function('ship', () => 1)
      .after('ok'),
  );
  const starting = runs.start('a');
  await hasBegun;
  expect((await runs.get('a')).status).toBe('running');
  const rejecting = runs.reject('a', 'ok', 'no', { by: 'al' });
  finish();
  await starting;
  expect(await rejecting).toMatchObject({ status: 'rejected', error: { code: 'rejected' } });
  expect(await codeOf(runs.approve('a', 'ok'))).toBe('too-late');
});

test.each([
  [() => ({ at: [new Date()] }), 'its output has an instance of Date at .at[0]'],
  [() => 1n, 'its output is a bigint'],
  [(state) => void state.set('n', NaN), `the state's "n" is NaN`],
])('what JSON cannot hold fails its node, and puts an effect in doubt: %#', async (work, reason) => {
  const charge = jest.fn(work);
  const runs = open(Workflow.builder().function('a', charge).sideEffects('bank'));
  const run = await runs.start('a');
  expect([run.status, run.error.code, run.inDoubt]).toEqual(['failed', 'node-failed', ['a']]);
  expect(run.reason).toContain(reason);
  expect((await runs.resume('a')).status).toBe('suspended');
  expect((await runs.resume('a', { assumeDone: 'a' })).status).toBe('succeeded');
  expect(charge).toHaveBeenCalledTimes(1);
  await runs.start('c').then(() => runs.resume('c'));
  expect(await runs.cancel('c')).toMatchObject({ status: 'cancelled', inDoubt: ['a'] });
  expect(await codeOf(runs.start('b', { at: new Date() }))).toBe('invalid-input');
});

test('an object in the state that turns into what JSON cannot hold fails its node, and is put back', async () => {
  const runs = open(Workflow.builder().function('a', (state) => void (state.get('cart').notes = new Map())));
  const { reason, state } = await runs.start('a', { cart: { notes: {} } });
  expect([reason, state.get('cart')]).toEqual([expect.stringContaining('Map at .notes'), { notes: {} }]);
});

test('only resume retries a failure', async () => {
  const calls = [];
  const runs = open(order(calls, () => calls.length < 3 && Promise.reject(new Error('down'))));
  await runs.start('a');
  expect((await runs.approve('a', 'review')).error.cause.message).toBe('down');
  expect((await runs.approve('a', 'review')).status).toBe('failed');
  expect((await runs.start('a')).status).toBe('failed');
  expect((await runs.resume('a')).status).toBe('succeeded');
  expect(calls).toEqual(['charge', 'ship', 'tidy', 'ship', 'tidy']);
});

test('a changed graph is refused, and cancel ends a suspended or a live run', async () => {
  const [calls, stateDir] = [[], newFolder()];
  const runs = open(order(calls), { stateDir });
  await runs.start('a');
  expect(await codeOf(open(order(calls).join('more'), { stateDir }).approve('a', 'review'))).toBe(
    'graph-changed',
  );
  expect(await runs.cancel('a')).toMatchObject({ status: 'cancelled', waiting: [] });
  expect(await codeOf(runs.approve('a', 'review'))).toBe('too-late');
  expect(calls).toEqual(['charge', 'tidy']);

  let cancelling;
  const live = open(
    Workflow.builder()
      .function('a', () => void (cancelling = live.cancel('a')))
      .wait('long', '1h'),
  );
  expect([(await live.start('a')).status, (await cancelling).status]).toEqual(['cancelled', 'cancelled']);
  expect((await live.resume('a')).status).toBe('cancelled');
});

test('timers, locks, items and called workflows carry on', async () => {
  const inner = Workflow.builder()
    .input('n', { type: 'number' })
    .function('note', (state) => void state.set('twice', state.get('n') * 2))
    .approval('ok')
    .after('note')
    .output('twice', (state) => state.get('twice'))
    .build();
  const builder = Workflow.builder()
    .lockAll('shop')
    .function('each', (_, { item }) => item + 1)
    .forEach([1, 2])
    .call('inner', inner, { n: (state) => state.get('workflow:each')[1] })
    .after('each')
    .wait('soak', '1h')
    .after('inner');
  const runs = open(builder, { suspend: true });
  await runs.start('a');
  expect((await runs.start('b')).reason).toContain('waiting for the lock "shop"');
  const run = await runs.approve('a', 'inner.ok');
  expect(run).toMatchObject({
    status: 'suspended',
    wakeAt: expect.any(Date),
    outputs: { each: [2, 3], inner: { twice: 6 } },
  });
  await runs.cancel('a');
  expect((await runs.resume('b')).waiting).toMatchObject([{ id: 'inner.ok' }]);
});

test('a request listener that throws gives the process a warning', async () => {
  const warn = jest.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
  const controller = new WorkflowController();
  controller.onRequest(() => JSON.parse('{'));
  controller.onRequest((request) => request.approve());
  await Workflow.builder().approval('ok').build().runWith({}, controller);
  expect(warn.mock.calls).toEqual([
    [expect.stringMatching(/^A listener failed: .*"ok"/), 'GraphgateWarning'],
  ]);
  warn.mockRestore();
});

test('a decision or a cancellation that follows a start at once finds its run', async () => {
  const runs = open(order([]));
  const [, approved] = await Promise.all([runs.start('a'), runs.approve('a', 'review')]);
  const [, cancelled] = await Promise.all([runs.start('b'), runs.cancel('b')]);
  expect([approved.status, cancelled.status]).toEqual(['succeeded', 'cancelled']);
});

test('a rejection with a null reason keeps its details, and a round must be a number', async () => {
  const by = [];
  const runs = open(order([]), { onEvent: (event) => by.push(...(event.decision?.by ?? [])) });
  await runs.start('a');
  expect(await codeOf(runs.reject('a', 'review', null, { round: 2 }))).toBe('invalid-input');
  await expect(runs.approve('a', 'review', { round: '1' })).rejects.toThrow('"round" must be a whole number');
  await runs.reject('a', 'review', null, { by: 'al' });
  expect(by).toEqual(['al']);
});

test('a second click on a finished run is answered, although the graph has changed since', async () => {
  const stateDir = newFolder();
  const before = open(order([]), { stateDir });
  await before.start('a');
  await before.approve('a', 'review');
  const after = open(order([]).concurrency(1), { stateDir });
  expect((await after.approve('a', 'review')).status).toBe('succeeded');
  expect(await codeOf(after.reject('a', 'review'))).toBe('too-late');
});

test.each(['journal.jsonl', 'run.json'])('a damaged %s hides no other run from the list', async (file) => {
  const stateDir = newFolder();
  const runs = open(order([]), { stateDir });
  await runs.start('a');
  const damaged = path.join(stateDir, 'runs', fs.readdirSync(path.join(stateDir, 'runs'))[0], file);
  fs.writeFileSync(damaged, `junk\n${fs.readFileSync(damaged)}`);
  await runs.start('b');
  const warn = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
  try {
    expect((await runs.list()).map(({ id }) => id)).toEqual(['b']);
    expect(warn.mock.calls).toEqual([[expect.stringContaining(damaged), 'GraphgateWarning']]);
  } finally {
    warn.mockRestore();
  }
});

test('another list for forEach is a changed graph', async () => {
  const stateDir = newFolder();
  const deploying = (targets) =>
    open(
      Workflow.builder()
        .approval('review')
        .function('deploy', (_, { item }) => item)
        .after('review')
        .forEach(targets),
      { stateDir },
    );
  await deploying(['staging']).start('a');
  expect(await codeOf(deploying(['staging', 'prod']).approve('a', 'review'))).toBe('graph-changed');
  expect((await deploying(['staging']).approve('a', 'review')).outputs.deploy).toEqual(['staging']);
});

test('what a function does to a declared field outlasts a suspension and a failure, and no expression sees it', async () => {
  let calls = 0;
  const runs = open(
    Workflow.builder()
      .field('lines', { type: 'array', default: [] })
      .field('cents', { type: 'number', default: 0 })
      .function('price', (state) => void state.set('cents', 7).get('lines').push('tea'))
      .approval('review', { message: '${{ toJSON(state.lines) }}' })
      .after('price')
      .function('bill', (state) => {
        if (++calls === 1) throw new Error('not now');
        return [state.get('lines'), state.get('cents')];
      })
      .after('review'),
  );
  expect((await runs.start('a')).waiting[0].message).toBe('[]');
  expect((await runs.approve('a', 'review')).status).toBe('failed');
  expect((await runs.resume('a')).outputs.bill).toEqual([['tea'], 7]);
});

test('a run of the same process hears of a cancellation as soon as it is stored', async () => {
  const calls = [];
  const stateDir = newFolder();
  const isStored = () =>
    fs.readdirSync(stateDir, { recursive: true }).some((file) => file.endsWith('cancel.json'));
  const runs = open(
    Workflow.builder()
      .function('pack', async () => {
        while (!isStored()) await new Promise(setImmediate);
      })
      .function('ship', () => void calls.push('ship'))
      .after('pack'),
    { stateDir },
  );
  const ends = await Promise.all([runs.start('a'), runs.cancel('a')]);
  expect([ends.map(({ status }) => status), calls]).toEqual([['cancelled', 'cancelled'], []]);
});

test.each([
  ['a field, reached by iteration', (state) => Object.fromEntries(state).lines.push('tea'), 'lines', ['tea']],
  ['a field, reached by forEach', (state) => state.forEach((value) => value.push('tea')), 'lines', ['tea']],
  ['an output', (_, { outputs }) => outputs.first.push('tea'), 'workflow:first', []],
  ['an item', (_, { item }) => (item.isPaid = true), 'orders', [{ id: 1 }]],
  ['a key, to undefined', (state) => state.set('orders', undefined), 'orders', undefined],
])(
  'later functions see the same with and without a restart after a change to %s',
  async (_, change, key, value) => {
    const look = (state) => JSON.stringify([...state].filter(([name]) => name === key));
    const runs = open(
      Workflow.builder()
        .field('lines', { type: 'array', default: [] })
        .field('orders', { type: 'array', default: [{ id: 1 }] })
        .function('first', () => [])
        .function('change', (state, context) => void change(state, context))
        .after('first')
        .forEach((state) => state.get('orders'))
        .function('before', look)
        .after('change')
        .approval('review', { message: '${{ join(state.lines) }}/${{ state.orders[0].id }}' })
        .after('before')
        .function('after', look)
        .after('review'),
    );
    expect((await runs.start('a')).waiting[0].message).toBe('/1');
    const { outputs } = await runs.approve('a', 'review');
    const expected = JSON.stringify(value ? [[key, value]] : []);
    expect([outputs.before, outputs.after]).toEqual([expected, expected]);
  },
);

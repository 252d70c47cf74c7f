import { simulate, withBodies } from '../support/simulation.js';

const each = (keys = {}) => ({
  nodes: withBodies({
    each: { for_each: [3, 1, 2], env: { N: '${{ item }}' }, ...keys },
    next: { after: 'each' },
  }),
});
const doubled = ({ env }) => ({ output: env.N * 2, takes: env.N * 10 || 1 });
const failing = (label) => (attempt) =>
  attempt.label === label ? { failure: 'no', takes: 5 } : doubled(attempt);

test('results keep the order of the items, and one that is left out is null', async () => {
  const run = await simulate(each({ when: 'item != 1' }), { results: doubled });
  expect(run.record.node('each')).toMatchObject({
    output: [6, null, 4],
    visits: 1,
    attempts: 1,
    endedAt: 30,
  });
  expect(new Set(run.attempts.map(({ idempotencyKey }) => idempotencyKey())).size).toBe(3);
});

test('max_parallel bounds the items, and each is retried alone', async () => {
  const results = (attempt) => (attempt.label === 'each[1]' && attempt.number === 1 ? { failure: 'no' } : {});
  const run = await simulate(each({ max_parallel: 1, retry: { max_attempts: 2 } }), { results });
  expect(run.started).toEqual(['each[0]', 'each[1]', 'each[1]', 'each[2]', 'next']);
});

test.each([
  ['[]', 'succeeded', undefined],
  ['["a"]', 'succeeded', undefined],
  ['{}', 'failed', 'its for_each gave a string, not a list'],
  [JSON.stringify(Array(10_001).fill(0)), 'failed', 'its for_each has 10001 items, over the limit of 10000'],
])('the list may come as text: %#', async (list, status, reason) => {
  const file = { ...each({ for_each: 'inputs.list' }), inputs: { list: {} } };
  const { record } = await simulate(file, { inputs: { list } });
  expect([record.node('each').status, record.node('each').reason]).toEqual([status, reason]);
});

test('no item starts after one has failed, and a resume runs only those that are not done', async () => {
  const file = each({ for_each: [1, 2, 3, 4], max_parallel: 1 });
  const first = await simulate(file, { results: failing('each[1]') });
  expect([first.started, first.record.reason]).toEqual([['each[0]', 'each[1]'], '"each" failed: item 1: no']);
  const run = await simulate(file, { journal: first.journal, results: doubled });
  expect([run.started, run.record.node('each').output]).toEqual([
    ['each[1]', 'each[2]', 'each[3]', 'next'],
    [2, 4, 6, 8],
  ]);
});

test.each([
  [{}, ['cancelled', 'failed', 'cancelled']],
  [{ side_effects: 'deploy' }, ['succeeded', 'failed', 'succeeded']],
])('when an item of %j fails, the running ones end as %j', async (keys, statuses) => {
  const { record } = await simulate(each(keys), { results: failing('each[1]') });
  expect([record.status, record.node('each').items.map(({ status }) => status)]).toEqual([
    'failed',
    statuses,
  ]);
});

test('items that were cut off are doubted one by one', async () => {
  const file = each({ side_effects: 'deploy' });
  const { journal } = await simulate(file, { results: doubled, signalAt: 15 });
  const resolve = ({ task }) => (task === 'each[0]' ? 'assume-done' : 'retry');
  const run = await simulate(file, { journal, results: doubled, resolve });
  expect([run.started, run.record.node('each').output]).toEqual([
    ['each[2]', 'next'],
    [{}, 2, 4],
  ]);
});

test('items write in item order, and only if all of them succeed', async () => {
  const file = { ...each({ writes: 'seen' }), state: { seen: { type: 'array', merge: 'append' } } };
  const writing = (attempt) => ({ ...doubled(attempt), output: { seen: [attempt.env.N] } });
  expect((await simulate(file, { results: { each: writing } })).state.seen).toEqual(['3', '1', '2']);
  expect(
    (await simulate(file, { results: { each: writing, 'each[0]': { failure: 'no', takes: 99 } } })).state
      .seen,
  ).toEqual([]);
});

test('no item starts once the outputs together are over 16 MiB', async () => {
  const graph = each({ for_each: [1, 2, 3, 4], max_parallel: 1 });
  const giving = (mebibytes) => ({ results: () => ({ output: 'x'.repeat(mebibytes * 2 ** 20) }) });
  expect((await simulate(graph, giving(3.9))).record.status).toBe('succeeded');
  const run = await simulate(graph, giving(6));
  expect(run.started).toEqual(['each[0]', 'each[1]', 'each[2]']);
  expect(run.record.node('each')).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/16 MiB/),
  });
});

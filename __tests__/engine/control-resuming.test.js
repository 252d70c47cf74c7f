import { broken, effect, fanOut, play } from '../support/spec-scenes.js';

const state = { trail: { type: 'array', merge: 'append' } };
const writer = { writes: ['trail'] };
const signing =
  (changes = {}) =>
  ({ node }) => ({ output: { trail: [node.id] }, ...changes[node.id] });

async function failThenResume(parts, changes, options) {
  const first = await play(parts, { results: signing(changes), ...options });
  return { first, second: await play(parts, { results: signing(), journal: first.journal }) };
}

const line = (tell = writer) => ({
  nodes: { one: writer, two: { ...writer, on_failure: 'tell' }, three: writer, tell },
  edges: ['one > two > three > done', 'tell > failed'],
  state,
});

test("a resume goes back to the node that failed, without the recovery route's writes", async () => {
  const { first, second } = await failThenResume(line(), { two: broken });
  expect([first.record.status, first.record.isOver]).toEqual(['failed', false]);
  expect([second.record.status, second.started]).toEqual(['succeeded', ['two', 'three']]);
  expect(second.state.trail).toEqual(['one', 'two', 'three']);
  expect(second.attempts[0].idempotencyKey()).toBe(first.attempts[1].idempotencyKey());
});

test('a second failure takes the recovery route again, and can be resumed too', async () => {
  const results = signing({ two: broken });
  const first = await play(line(), { results });
  const second = await play(line(), { results, journal: first.journal });
  const third = await play(line(), { results: signing(), journal: second.journal });
  expect(second.started).toEqual(['two', 'tell']);
  expect([third.record.status, third.state.trail]).toEqual(['succeeded', ['one', 'two', 'three']]);
});

test('a cancelled run goes back to the node that was stopped', async () => {
  const { first, second } = await failThenResume(line(), {}, { signalAt: 15 });
  expect([first.record.status, second.record.status]).toEqual(['cancelled', 'succeeded']);
  expect(second.started).toEqual(['two', 'three']);
});

test('a side effect on the recovery route leaves the run over', async () => {
  const { record } = await play(line(effect), { results: signing({ two: broken }) });
  expect([record.status, record.isOver]).toEqual(['failed', true]);
});

test('inside a group, only the failed and the cancelled nodes run again', async () => {
  const parts = fanOut({ nodes: { a: writer, b: writer, c: writer }, state });
  const { second } = await failThenResume(parts, { a: { takes: 1 }, b: broken, c: { takes: 900 } });
  expect([second.record.status, second.started]).toEqual(['succeeded', ['b', 'c', 'last']]);
  expect(second.state.trail).toEqual(['a', 'b', 'c']);
});

test('a side effect that finished while its group was failing is not repeated', async () => {
  const parts = fanOut({ nodes: { c: { ...effect, ...writer } }, state });
  const { first, second } = await failThenResume(parts, { a: { takes: 1 }, b: broken, c: { takes: 900 } });
  expect([first.statuses.c, second.record.status]).toEqual(['succeeded', 'succeeded']);
  expect([second.started, second.state.trail]).toEqual([['b', 'last'], ['c']]);
});

test('when a quorum was lost, each branch that failed runs again', async () => {
  const parts = fanOut({ join: { strategy: 'quorum', quorum: 2 } });
  const { second } = await failThenResume(parts, { a: { ...broken, takes: 1 }, b: { takes: 5 }, c: broken });
  expect([second.record.status, second.started]).toEqual(['succeeded', ['a', 'c', 'last']]);
});

test('a failure that was made good is not gone back to', async () => {
  const parts = {
    nodes: { one: { on_failure: 'spare' }, spare: effect, two: {} },
    edges: ['one > two > done', 'spare > two'],
  };
  const { second } = await failThenResume(parts, { one: broken, two: broken });
  expect([second.record.status, second.started]).toEqual(['succeeded', ['two']]);
});

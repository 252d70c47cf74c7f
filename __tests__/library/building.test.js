import { Workflow, WorkflowError } from '../../src/library/index.js';

const work = () => 1;

function refusalOf(describe) {
  try {
    describe(Workflow.builder()).build();
  } catch (error) {
    expect(error).toBeInstanceOf(WorkflowError);
    return error;
  }
  throw new Error('it was built');
}

test.each([
  ['cycle', (b) => b.function('a', work).after('b').function('b', work).after('a')],
  ['cycle', (b) => b.function('a', work).after('a')],
  ['unknown-dependency', (b) => b.function('a', work).after('ghost')],
  ['duplicate-node', (b) => b.function('a', work).approval('a')],
  ['duplicate-node', (b) => b.function('a', work).function('A', work)],
])('build refuses with the code %s', (code, describe) => {
  expect(refusalOf(describe)).toMatchObject({ code, nodeId: expect.stringMatching(/^[ab]$/i) });
});

test.each([
  ['is empty', (b) => b],
  ['before any node', (b) => b.after('a').function('a', work)],
  ['must be a function', (b) => b.function('a', 'echo')],
  ['is undefined', (b) => b.function('a', work).when(undefined)],
  ['"when" twice', (b) => b.function('a', work).when(work).when(work)],
  ['wrong-type', (b) => b.approval('g').function('a', work).after(undefined)],
  ['only a gate', (b) => b.function('a', work).onRejected('a')],
  ['not-on-gate', (b) => b.approval('g').allowFailure()],
  ['bad-identifier', (b) => b.function('a b', work)],
  ['bad-duration', (b) => b.function('a', work).timeout(-1)],
  ['quorum-too-large', (b) => b.join('a').join('b').after('a').joinQuorum(2)],
  ['max_attempts', (b) => b.function('a', work).retry({ maxAttempts: 2 })],
  ['needs "model"', (b) => b.agent('a', { instruction: 'hi' })],
  ['unsafe-retry', (b) => b.approval('g').function('a', work).after('g').retry({ max_attempts: 2 })],
  ['gate-bypass', (b) => b.approval('g').when(work).join('j').function('a', work).after('g', 'j')],
  ['loop-unbounded', (b) => b.function('a', work).loop('l', { nodes: ['a'], exit_when: work })],
])('an invalid graph is refused: %s', (words, describe) => {
  expect(refusalOf(describe)).toMatchObject({
    code: 'invalid-graph',
    message: expect.stringContaining(words),
  });
});

test('what is declared harmless or meant is accepted', () => {
  const builder = Workflow.builder().approval('g').when(work).join('j');
  builder.function('read', work).after('g').sideEffects().retry({ max_attempts: 2 });
  builder.function('write', work).after('g', 'j').maySkip('g').idempotent().retry({ max_attempts: 2 });
  expect(builder.build()).toBeInstanceOf(Workflow);
});

test('a builder that goes on does not change what it has built', async () => {
  const builder = Workflow.builder().function('__proto__', work);
  const first = builder.build();
  builder.when(() => false).function('constructor', work);
  expect(Object.entries((await first.run()).outputs)).toEqual([['__proto__', 1]]);
  expect((await builder.build().run()).skipped).toEqual(['__proto__']);
});

test.each([
  ['bad-identifier', (builder) => builder.function('no good', () => 1)],
  ['bad-identifier', (builder) => builder.function('no good', () => 1).allowFailure()],
  ['duplicate-id', (builder) => builder.join('a').join('A')],
  ['wrong-type', (builder) => builder.join('a').join('b').after('a', 1)],
  ['unknown-dependency', (builder) => builder.join('a').after('')],
  ['bad-value', (builder) => builder.after('a').join('a')],
])('ids and dependencies are held to the rule %s (%#)', (rule, add) => {
  const problems = [expect.objectContaining({ rule })];
  expect(() => add(Workflow.builder()).build()).toThrow(expect.objectContaining({ problems }));
});

test('a dependency that is added after a build does not reach it', async () => {
  const builder = Workflow.builder().join('a').join('b').after(['a']);
  const workflow = builder.build();
  builder.after('missing');
  expect((await workflow.run()).status).toBe('succeeded');
});

import { Workflow } from '../../src/library/index.js';

const fail = () => {
  throw new Error('no');
};

test('failFast(false) lets the rest go on, and a compensation asks its guard about the very item', async () => {
  const [kept, undone] = [{ keep: true }, { keep: false }];
  const trace = [];
  const workflow = Workflow.builder()
    .failFast(false)
    .function('bad', fail)
    .retry({ max_attempts: 2, delay: '1h', max_delay: 1 })
    .function('slow', () => new Promise((done) => setTimeout(done, 20)))
    .function('each', () => 1)
    .after('slow')
    .forEach([kept, undone])
    .compensate((_, { item }) => trace.push(item), { when: (_, { item }) => item !== kept })
    .build();
  await expect(workflow.run()).rejects.toMatchObject({ code: 'node-failed', nodeId: 'bad' });
  expect(trace).toEqual([undone]);
});

test('with allowFailure, the good items keep their results', async () => {
  const { outputs } = await Workflow.builder()
    .function('each', (_, { item }) => (item === 2 ? fail() : item))
    .forEach([1, 2, 3], { max_parallel: 1 })
    .allowFailure()
    .function('next', (state) => state.get('workflow:each'))
    .after('each')
    .build()
    .run();
  expect(outputs).toEqual({ each: [1, null, 3], next: [1, null, 3] });
});

test('a function has no exit code to retry on', () => {
  const builder = Workflow.builder()
    .function('a', fail)
    .retry({ max_attempts: 2, exit_codes: [1] });
  expect(() => builder.build()).toThrow(/no exit code/);
});

test.each([
  [{ error: new Error('db down') }, 'threw {"error":"db down"}'],
  [{ message: '', code: 7n }, 'threw {"message":"","code":"7"}'],
  [new Response('', { status: 503 }), 'threw an instance of Response with the status 503'],
])('a thrown %p keeps its reason', async (thrown, reason) => {
  const workflow = Workflow.builder()
    .function('a', () => Promise.reject(thrown))
    .build();
  await expect(workflow.run()).rejects.toThrow(reason);
});

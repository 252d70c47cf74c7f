import { simulate, withBodies } from '../support/simulation.js';

describe('state', () => {
  const twoWriters = (field) => ({
    state: { x: field },
    nodes: withBodies({ first: { writes: 'x' }, second: { writes: 'x' } }),
  });

  test.each([
    [{ type: 'array', merge: 'append', default: [0] }, '[1]', [2], [0, 1, 2]],
    [
      { type: 'array', merge: 'reduce', reducer: 'union' },
      [{ a: 1, b: 2 }, 3],
      [{ b: 2, a: 1 }, 4],
      [{ a: 1, b: 2 }, 3, 4],
    ],
    [{ type: 'object', merge: 'reduce', reducer: 'merge' }, { a: 1, k: 1 }, { k: 2 }, { a: 1, k: 2 }],
    [{ type: 'number', merge: 'reduce', reducer: 'sum' }, '2', 3, 5],
    [{ type: 'number', merge: 'reduce', reducer: 'min' }, 2, 3, 2],
    [{ type: 'number', merge: 'reduce', reducer: 'max' }, -2, -3, -2],
  ])('%j gives one value whichever writer finishes first', async (field, a, b, expected) => {
    for (const takes of [1, 100]) {
      const results = { first: { output: { x: a }, takes }, second: { output: { x: b } } };
      expect((await simulate(twoWriters(field), { results })).state).toEqual({ x: expected });
    }
  });

  test.each([
    [{ n: '1' }, /no key of that name/],
    [{ n: '1', list: '{"a":1}' }, /"list".*not an array/],
    [{ n: '1e999', list: '[]' }, /"n".*not a number/],
  ])('the output %j fails the node, which writes nothing', async (output, reason) => {
    const state = { n: { type: 'number' }, list: { type: 'array' } };
    const run = await simulate(
      { state, nodes: withBodies({ a: { writes: ['n', 'list'] } }) },
      { results: { a: { output } } },
    );
    expect(run.record.node('a')).toMatchObject({ status: 'failed', reason: expect.stringMatching(reason) });
    expect(run.state).toEqual({});
  });

  test('a second write to a reject-conflict field fails', async () => {
    const nodes = withBodies({ a: { writes: 'x' }, b: { after: 'a', when: 'state.x', writes: 'x' } });
    const results = { a: { output: { x: 'one' } }, b: { output: { x: 'two' } } };
    const run = await simulate(
      { state: { x: { type: 'string', merge: 'reject-conflict' } }, nodes },
      { results },
    );
    expect([run.statuses.b, run.state]).toEqual(['failed', { x: 'one' }]);
  });

  test('a node is given the fields, its dependencies and what it reads, and no more', async () => {
    const nodes = withBodies({ a: {}, b: { after: 'a' }, c: { after: 'b' }, d: { after: 'c', reads: 'a' } });
    const results = { a: { output: 1 }, b: { output: 2 }, c: { output: 3 } };
    const run = await simulate({ state: { x: { type: 'string', default: 'y' } }, nodes }, { results });
    expect(run.attempts.at(-1).state).toEqual({ x: 'y', 'workflow:a': 1, 'workflow:c': 3 });
  });
});

describe('variables', () => {
  test('exports reach descendants only, through skips, in an order that ignores timing', async () => {
    const nodes = withBodies({
      left: {},
      right: {},
      off: { after: 'right', when: '1 == 2' },
      both: { after: ['left', 'off'], env: { OWN: '${{ env.WHO }} ${{ env.HOME }}' } },
      stranger: {},
    });
    for (const takes of [1, 100]) {
      const results = {
        left: { env: { WHO: 'left' }, path: ['/l1', '/l2'], takes },
        right: { env: { WHO: 'right' }, path: ['/r'] },
      };
      const { attempts } = await simulate(
        { env: { WHO: 'graph' }, nodes },
        { results, env: { HOME: '/home' } },
      );
      expect(attempts.at(-1)).toMatchObject({
        env: { WHO: 'right', OWN: 'right /home' },
        path: ['/r', '/l2', '/l1'],
      });
      expect(attempts.find(({ label }) => label === 'stranger')).toMatchObject({
        env: { WHO: 'graph' },
        path: [],
      });
    }
  });

  test('a secret that an ancestor exported cannot be read by an expression', async () => {
    const nodes = withBodies({ a: { secrets: 'PW' }, b: { after: 'a', env: { ALL: '${{ toJSON(env) }}' } } });
    const { attempts } = await simulate(
      { nodes },
      { results: { a: { env: { PW: 'hunter2', OPEN: 'yes' } } } },
    );
    expect(JSON.parse(attempts[1].env.ALL)).toEqual({ OPEN: 'yes' });
  });

  test('dependents of a tolerated failure can read what happened', async () => {
    const env = { SEEN: '${{ nodes.a.status }} ${{ nodes.a.exit_code }} ${{ nodes.a.log }}' };
    const nodes = withBodies({ a: { allow_failure: true }, b: { after: 'a', env } });
    const run = await simulate({ nodes }, { results: { a: { failure: 'no', exitCode: 3, log: 'oops' } } });
    expect([run.record.status, run.attempts[1].env.SEEN]).toEqual(['succeeded', 'failed 3 oops']);
  });
});

describe("the graph's outputs", () => {
  const file = { nodes: withBodies({ a: {} }), outputs: { list: '${{ fromJSON(nodes.a.outputs.text) }}' } };

  test('keep their type', async () => {
    const { record } = await simulate(file, { results: { a: { output: { text: '[1]' } } } });
    expect(record.outputs).toEqual({ list: [1] });
  });

  test('fail a run that would otherwise be green when one has no value', async () => {
    const { record } = await simulate(file, { results: { a: { output: { text: '[' } } } });
    expect(record).toMatchObject({ status: 'failed', reason: expect.stringContaining('output "list"') });
  });
});

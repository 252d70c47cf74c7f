import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { topologicalOrder } from '../../src/graph/topology.js';

const load = (graph) => loadGraph('graph.json', JSON.stringify(graph, null, 1));
const rulesOf = (graph) => listFindings(load(graph)).map(({ rule }) => rule);
const run = (more) => ({ run: 'true', ...more });
const reading = (text, more) => run({ env: { V: `\${{ ${text} }}` }, ...more });
const loop = (nodes, more) => ({ nodes, exit_when: 'true', max_iterations: 2, ...more });
const gate = (more) => ({ approval: {}, ...more });
const either = (...after) => ({ after, join: 'any' });

test('nested loops come parents first, and their members stay together in the order', () => {
  const { graph, diagnostics } = load({
    nodes: { a: {}, next: { after: 'a' }, b: {}, c: {}, d: { after: 'early' }, early: {} },
    loops: { inner: loop(['b', 'd']), outer: loop(['a', 'inner', 'c']) },
  });
  expect(diagnostics).toEqual([]);
  expect(graph.loops.map(({ id, parent, members }) => [id, parent?.id, members.length])).toEqual([
    ['outer', undefined, 4],
    ['inner', 'outer', 2],
  ]);
  expect(topologicalOrder(graph).map(({ id }) => id)).toEqual(['early', 'a', 'b', 'd', 'c', 'next']);
});

test('a compensation takes what it does not give from its node', () => {
  const compensate = { run: 'undo', env: { B: 'own' } };
  const a = run({
    shell: 'sh',
    env: { A: 1, B: 2 },
    secrets: 'S',
    timeout: '1s',
    retry: { max_attempts: 3 },
    compensate,
  });
  const { compensation } = load({ nodes: { a } }).graph.nodes.get('a');
  expect(compensation).toMatchObject({
    body: { command: 'undo', shell: 'sh' },
    secrets: ['S'],
    timeout: 1000,
    retry: { maxAttempts: 1 },
    idempotent: false,
    sideEffects: ['compensation'],
  });
  expect(Array.from(compensation.env.values(), ({ text }) => text)).toEqual(['1', 'own']);
});

test.each([
  [
    'members read each other and what the loop waits for',
    [],
    {
      x: {},
      a: reading('nodes.a.log && nodes.b.log && nodes.x.log && loop.iteration'),
      b: { after: 'x' },
      z: reading('nodes.b.log', { after: 'a' }),
    },
    { loops: { l: loop(['a', 'b'], { progress: 'nodes.x.log' }) } },
  ],
  [
    'exit_when reads a stranger',
    ['unsettled-read'],
    { a: {}, x: {} },
    { loops: { l: loop('a', { exit_when: 'nodes.x.log' }) } },
  ],
  [
    'the endings read what is before them',
    [],
    {
      f: reading('nodes.h.log && nodes.e.log && failure.node'),
      e: {},
      h: reading('nodes.b.log && failure.reason'),
      a: run({
        on_failure: 'h',
        for_each: [1],
        compensate: reading('nodes.a.log && nodes.b.log && item && failure.node'),
      }),
      b: {},
      z: { after: ['f', 'b'] },
    },
    { finally: ['e', 'f'] },
  ],
  [
    'a handler reads finally',
    ['unsettled-read'],
    { a: { on_failure: 'h' }, h: reading('nodes.f.log'), f: {} },
    { finally: 'f' },
  ],
  [
    'only two handlers race',
    ['conflicting-writers'],
    {
      a: run({ on_failure: 'h', writes: 'x' }),
      b: { on_failure: 'i' },
      h: run({ writes: ['x', 'y'] }),
      i: run({ writes: 'y' }),
      f: run({ writes: 'x' }),
    },
    { state: { x: {}, y: {} }, finally: 'f' },
  ],
  [
    'contexts out of place',
    Array(3).fill('unavailable-context'),
    { a: run({ for_each: 'item' }), b: reading('loop.iteration'), c: reading('failure.node') },
  ],
  ['an unknown key of loop', ['unknown-property'], { a: reading('loop.index') }, { loops: { l: loop('a') } }],
  [
    'loops wait on each other',
    ['node-between-members'],
    { a: {}, b: { after: 'c' }, c: {}, d: { after: 'a' } },
    { loops: { l: loop(['a', 'b']), m: loop(['c', 'd']) } },
  ],
  ['the same members twice', ['loop-declared-twice'], { a: {} }, { loops: { l: loop('a'), m: loop('l') } }],
  ['a loop holds itself', ['loops-overlap'], { a: {} }, { loops: { l: loop(['a', 'l']) } }],
  [
    'unknown and repeated members',
    ['unknown-node', 'repeated-list-item'],
    { a: {} },
    { loops: { l: loop(['a', 'zzz', 'a']) } },
  ],
  ['a loop with only nodes', ['loop-unbounded', 'missing-key'], { a: {} }, { loops: { l: { nodes: 'a' } } }],
  [
    'an implied effect repeats',
    ['loop-repeats-unsafe-effect'],
    { g: gate(), a: run({ after: 'g' }) },
    { loops: { l: loop('a') } },
  ],
  [
    'a loop writes once-only',
    ['repeated-write'],
    { a: run({ writes: 'x' }) },
    { state: { x: { merge: 'reject-conflict' } }, loops: { l: loop('a') } },
  ],
  [
    'a handler in a loop and one in finally',
    ['misplaced-handler', 'misplaced-handler'],
    { a: { on_failure: 'h' }, b: { on_failure: 'f' }, h: {}, f: {} },
    { finally: 'f', loops: { l: loop('h') } },
  ],
  ['too many items', ['limit-exceeded'], { a: run({ for_each: Array(10_001).fill(0) }) }],
  ['for_each on a gate', ['not-on-gate'], { a: gate({ for_each: [1] }) }],
  [
    'an unsafe compensation',
    ['expression-in-body', 'unsafe-retry'],
    { a: run({ compensate: { run: '${{ 1 }}', retry: { max_attempts: 2 } } }) },
  ],
  [
    "a loop's exit waits for its gate",
    [],
    { g: gate(), c: {}, j: either('g', 'c'), ship: run({ after: 'j' }) },
    { loops: { l: loop(['g', 'c', 'j']) } },
  ],
  [
    'an inner loop starts after a rejection',
    ['gate-bypass'],
    { g: gate(), m: { after: 'g' }, c: {}, ship: run({ ...either('m', 'c'), idempotent: true }) },
    { loops: { inner: loop(['m', 'c', 'ship']), outer: loop(['g', 'inner']) } },
  ],
  [
    'a handler does not vouch for a gate',
    ['gate-bypass'],
    {
      g: { approval: { on_rejected: 'h' } },
      c: {},
      j: either('g', 'c'),
      h: {},
      ship: run({ after: ['j', 'h'] }),
    },
  ],
  [
    "a skipped gate's handler is skipped too",
    [],
    { g: { when: 'github.sha', approval: { on_rejected: 'h' } }, h: {}, ship: run({ after: ['g', 'h'] }) },
  ],
])('%s', (...[, rules, nodes, rest]) => {
  expect(rulesOf({ nodes, ...rest }).sort()).toEqual(rules.toSorted());
});

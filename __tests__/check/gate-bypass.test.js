import fc from 'fast-check';
import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';

const findingsIn = (nodes) => listFindings(loadGraph('graph.json', JSON.stringify({ nodes })));
const when = 'github.ref';

/** Only the last node has a side effect, so that no finding hides another. */
function drawGraphs(quorums) {
  const node = fc.record({ mask: fc.nat(63), join: fc.nat(7), guarded: fc.boolean(), gate: fc.boolean() });
  return fc
    .sample(fc.array(node, { minLength: 4, maxLength: 7, size: 'max' }), { seed: 3, numRuns: 1500 })
    .map((drawn) =>
      drawn.map(({ mask, join, guarded, gate }, id) => {
        const after = [...Array(id).keys()].filter((from) => (mask >> from) & 1);
        const need = Math.min(join % (after.length + 1), quorums ? Infinity : 1);
        return { after, need, guarded, gate: gate && id < drawn.length - 1 };
      }),
    );
}

function written(graph) {
  const nodes = graph.map(({ after, need, guarded, gate }, id) => ({
    after: after.map((from) => `n${from}`),
    ...(need > 0 && { join: { quorum: need } }),
    ...(guarded && { when }),
    ...(gate && { approval: {} }),
    ...(id === graph.length - 1 && { run: 'true' }),
  }));
  return Object.fromEntries(nodes.map((node, id) => [`n${id}`, node]));
}

/** A state has a letter for each node: `-` unsettled, `T` succeeded, `S` skipped. */
function outcomesOf({ after, need, guarded }, state) {
  const count = (letter) => after.filter((from) => state[from] === letter).length;
  const ready = guarded ? 'TS' : 'T';
  if (after.length === 0) return ready;
  if (need === 0) return count('-') > 0 ? '' : count('T') > 0 ? ready : 'S';
  if (count('T') >= need) return ready;
  return after.length - count('S') < need ? 'S' : '';
}

/** Tries every order of events and every answer of every guard. */
function bypassedGates(graph) {
  const ancestors = new Set(graph.at(-1).after);
  for (const id of ancestors) graph[id].after.forEach((from) => ancestors.add(from));
  const states = new Set(['-'.repeat(graph.length)]);
  for (const state of states) {
    graph.forEach((node, id) => {
      if (state[id] !== '-') return;
      for (const letter of outcomesOf(node, state))
        states.add(state.slice(0, id) + letter + state.slice(id + 1));
    });
  }
  const started = [...states].filter((state) => state.endsWith('T'));
  return [...ancestors]
    .filter((id) => graph[id].gate && started.some((state) => state[id] !== 'T'))
    .map((id) => `n${id}`);
}

function compare(graphs) {
  const tally = { safe: 0, unsafe: 0, cautious: 0 };
  for (const graph of graphs) {
    const actual = bypassedGates(graph);
    const [finding] = findingsIn(written(graph));
    const reported = finding ? /may_skip: \[(.*)\]/.exec(finding.fix)[1].split(', ') : [];
    expect(reported).toEqual(expect.arrayContaining(actual));
    expect(finding?.message ?? '').not.toContain('undefined');
    tally[actual.length > 0 ? 'unsafe' : 'safe']++;
    if (reported.length > actual.length) tally.cautious++;
  }
  expect(Math.min(tally.safe, tally.unsafe)).toBeGreaterThan(100);
  return tally;
}

test('without quorums, the rule agrees with trying every run', () => {
  expect(compare(drawGraphs(false)).cautious).toBe(0);
});

test('with quorums it misses no bypass, and is cautious about under 1% of graphs', () => {
  expect(compare(drawGraphs(true)).cautious).toBeLessThan(15);
});

test('a chain of 10,000 nodes and gates gives one finding for its one mistake', () => {
  const nodes = { n0: { run: 'true', when } };
  for (let id = 1; id < 10_000; id++) {
    nodes[`n${id}`] = { after: `n${id - 1}`, ...(id % 2 ? { approval: {}, when } : { run: 'true' }) };
  }
  nodes.n5000.after = ['n4999', 'n4998'];
  expect(findingsIn(nodes).map(({ message }) => message)).toEqual([
    expect.stringContaining('(n4999 → n5000)'),
  ]);
});

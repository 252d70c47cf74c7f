import fc from 'fast-check';
import { HappensBefore } from '../../src/check/analysis/happens-before.js';

const dags = (guards) =>
  fc
    .array(fc.record({ mask: fc.nat(127), join: fc.nat(7), when: guards }), {
      minLength: 3,
      maxLength: 7,
      size: 'max',
    })
    .map((drawn) =>
      drawn.map(({ mask, join, when }, id) => {
        const incoming = Array.from({ length: id }, (_, from) => ({ from })).filter(
          ({ from }) => (mask >> from) & 1,
        );
        const need = join % (incoming.length + 1) || 'all';
        return { id, incoming, trigger: { need }, when: when ? {} : undefined };
      }),
    );

/** A state has a letter for each node: `-` unsettled, `T` succeeded, `S` skipped. */
function turnOf({ incoming, trigger: { need } }, state) {
  const count = (letter) => incoming.filter(({ from }) => state[from] === letter).length;
  if (incoming.length === 0) return 'ready';
  if (need === 'all') return count('-') > 0 ? 'wait' : count('T') > 0 ? 'ready' : 'skip';
  if (count('T') >= need) return 'ready';
  return incoming.length - count('S') < need ? 'skip' : 'wait';
}

/** Tries every order of events and every answer of every guard. Holds "a b" if b can be ready while a is unsettled. */
function unsurePairs(nodes) {
  const pairs = new Set();
  const states = new Set(['-'.repeat(nodes.length)]);
  for (const state of states) {
    const unsettled = nodes.filter(({ id }) => state[id] === '-');
    for (const node of unsettled) {
      const turn = turnOf(node, state);
      const settle = (letter) => states.add(state.slice(0, node.id) + letter + state.slice(node.id + 1));
      if (turn === 'skip' || (turn === 'ready' && node.when)) settle('S');
      if (turn !== 'ready') continue;
      settle('T');
      for (const other of unsettled) pairs.add(`${other.id} ${node.id}`);
    }
  }
  return pairs;
}

function claimedUnsure(nodes) {
  const precedence = new HappensBefore(nodes);
  const before = (b) => nodes.filter((a) => !precedence.settlesBefore(a, b)).map((a) => `${a.id} ${b.id}`);
  return new Set(nodes.flatMap(before));
}

const holds = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 400 });

test('what is called sure has settled in every possible run', () => {
  holds(dags(fc.boolean()), (nodes) => {
    const claimed = claimedUnsure(nodes);
    expect([...unsurePairs(nodes)].filter((pair) => !claimed.has(pair))).toEqual([]);
  });
});

test('without guards, whatever has settled in every possible run is called sure', () => {
  holds(dags(fc.constant(false)), (nodes) => {
    expect([...claimedUnsure(nodes)].sort()).toEqual([...unsurePairs(nodes)].sort());
  });
});

test('overlaps are the pairs in which neither node is sure to come first', () => {
  holds(dags(fc.boolean()), fc.nat(127), fc.nat(127), (nodes, ...masks) => {
    const [readers, writers] = masks.map((mask) => nodes.filter(({ id }) => (mask >> id) & 1));
    const precedence = new HappensBefore(nodes);
    const unordered = (a, b) => a !== b && !precedence.settlesBefore(a, b) && !precedence.settlesBefore(b, a);
    const overlaps = precedence.overlaps(new Set(readers), new Set(writers));
    expect(nodes.filter((node) => overlaps.has(node))).toEqual(
      readers.filter((a) => writers.some((b) => unordered(a, b))),
    );
    expect([...overlaps].every(([a, b]) => writers.includes(b) && unordered(a, b))).toBe(true);
  });
});

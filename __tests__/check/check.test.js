import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { findAncestors, topologicalOrder } from '../../src/graph/topology.js';

const load = (graph) => loadGraph('graph.json', JSON.stringify(graph, null, 1));
const check = (graph) => listFindings(load(graph));
const rulesOf = (graph) => check(graph).map(({ rule }) => rule);
const reading = (expression) => ({ env: { X: `\${{ ${expression} }}` } });
const writer = (more) => ({ run: 'true', writes: 'f', ...more });
const maybe = { when: 'github.ref' };

describe('reading nodes', () => {
  const read = reading('nodes.a.status');
  test.each([
    ['a distant ancestor', { a: {}, b: { after: 'a' }, z: { after: 'b', ...read } }, []],
    ['another letter case', { a: {}, z: { after: 'a', ...reading('NODES.A.Status') } }, []],
    ['itself', { a: read }, ['unsettled-read']],
    ['a descendant', { z: read, a: { after: 'z' } }, ['unsettled-read']],
    ['an unrelated node in a list', { a: {}, z: { reads: 'a' } }, ['unsettled-read']],
    [
      'what every branch of a join implies',
      { a: {}, b: { after: 'a' }, c: { after: 'a' }, z: { after: ['b', 'c'], join: 'any', ...read } },
      [],
    ],
    [
      'what a quorum cannot avoid',
      { a: {}, b: { after: 'a' }, c: {}, z: { after: ['a', 'b', 'c'], join: { quorum: 2 }, ...read } },
      [],
    ],
    [
      'past a quorum that may be skipped early',
      {
        a: {},
        b: maybe,
        c: {},
        j: { after: ['a', 'b'], join: { quorum: 2 } },
        z: { after: ['j', 'c'], ...read },
      },
      ['unsettled-read'],
    ],
    [
      'past such a quorum, if skipped along with it',
      { a: {}, b: maybe, j: { after: ['a', 'b'], join: { quorum: 2 } }, z: { after: 'j', ...read } },
      [],
    ],
  ])('%s', (_, nodes, expected) => expect(rulesOf({ nodes })).toEqual(expected));

  test('outputs may read any node', () => {
    expect(rulesOf({ nodes: { a: {}, b: {} }, outputs: { x: '${{ nodes.a.log }}' } })).toEqual([]);
  });

  test('names on the prototype are not found', () => {
    const z = reading('inputs.constructor || state.__proto__ || nodes.toString');
    expect(rulesOf({ nodes: { z } })).toEqual(['unknown-input', 'unknown-field', 'unknown-node']);
  });
});

describe('state', () => {
  test.each([
    ['replace', { a: writer(), b: writer({ after: 'a' }) }, []],
    ['replace', { a: writer(), b: writer(), c: writer() }, ['conflicting-writers']],
    [
      'replace',
      { a: writer(), b: {}, c: writer({ after: ['a', 'b'], join: 'any' }) },
      ['conflicting-writers'],
    ],
    ['append', { a: writer(), b: writer() }, []],
    ['reject-conflict', { a: writer(), b: writer({ after: 'a' }) }, ['conflicting-writers']],
    ['reject-conflict', { a: writer(), b: maybe, c: writer({ after: 'b' }) }, []],
    ['replace', { a: reading('state.f'), b: writer() }, ['racing-read']],
    ['replace', { a: writer(), b: reading('toJSON(state)') }, ['racing-read']],
    ['replace', { a: reading('state.f'), b: writer({ after: 'a', ...reading('state.f') }) }, []],
  ])('%s, case %#', (merge, nodes, expected) => {
    expect(rulesOf({ state: { f: { merge } }, nodes })).toEqual(expected);
  });

  const kindIs = (kind) => ({ after: 'pick', when: `nodes.pick.outputs.kind == '${kind}'` });
  const routes = { a: writer(kindIs('a')), b: writer(kindIs('b')) };
  const opposites = (value) => ({ a: writer({ when: value }), b: writer({ when: `\${{ !${value} }}` }) });
  test.each([
    ['opposite guards on an input', opposites('inputs.live'), 0],
    ['opposite guards on the event', opposites('github.event.forced'), 0],
    ['the routes of one result', { pick: {}, ...routes, c: writer(kindIs('c')) }, 0],
    ['a guard earlier in its chain', { pick: {}, ...routes, b: kindIs('b'), c: writer({ after: 'b' }) }, 0],
    [
      'a guard that another dependency gets round',
      { pick: {}, ...routes, b: kindIs('b'), c: writer({ after: ['b', 'pick'] }) },
      1,
    ],
    ['a route that two writers share', { pick: {}, ...routes, c: writer(kindIs('A')) }, 1],
    ['a result that a resume may change', { pick: { run: 'true', allow_failure: true }, ...routes }, 1],
    ['a variable, which each node sees in its own way', opposites('env.LIVE'), 1],
    ['the number of the attempt', opposites('github.run_attempt'), 1],
  ])('writers kept apart only by %s', (_, nodes, conflicts) => {
    const graph = { inputs: { live: { type: 'boolean' } }, state: { f: {} }, nodes };
    expect(rulesOf(graph)).toEqual(Array(conflicts).fill('conflicting-writers'));
  });

  test("the graph's env is read by every node with a body", () => {
    const graph = { state: { f: {} }, ...reading('state.f') };
    expect(rulesOf({ ...graph, nodes: { a: writer(), b: { run: 'true' } } })).toEqual(['racing-read']);
    expect(rulesOf({ ...graph, nodes: { a: writer(), b: { run: 'true', after: 'a' } } })).toEqual([]);
  });
});

describe('one mistake is one finding', () => {
  const read = reading('nodes.a.status');
  test.each([
    [
      'cycle',
      {
        state: { f: {} },
        nodes: { a: writer({ after: 'b' }), b: { after: 'a' }, z: writer({ after: 'b', ...read }) },
      },
    ],
    ['unknown-dependency', { nodes: { a: {}, b: { after: 'aa' }, z: { after: 'b', ...read } } }],
    ['unknown-key', { input: { x: {} }, nodes: { a: reading('inputs.x') } }],
    ['unknown-key', { state: { f: { merg: 'append' } }, nodes: { a: writer(), b: writer() } }],
    ['wrong-type', { state: ['f'], nodes: { a: writer() } }],
    ['unknown-input', { nodes: { a: reading('inputs.x.y || inputs.x.z') } }],
  ])('%s, case %#', (rule, graph) => expect(rulesOf(graph)).toEqual([rule]));

  test('separate mistakes are all reported, in the order of the file', () => {
    const nodes = {
      a: { after: 'a' },
      b: { colour: 1, ...read },
      c: { after: 'd' },
      d: { after: ['a', 'c'] },
    };
    expect(rulesOf({ nodes })).toEqual(['cycle', 'unknown-key', 'unsettled-read', 'cycle']);
  });
});

test('a cycle of 20,000 nodes is one finding with every hop and a short message', () => {
  const ring = Array.from({ length: 20_000 }, (_, n) => [`n${n}`, { after: `n${(n + 1) % 20_000}` }]);
  const findings = check({ nodes: Object.fromEntries(ring) });
  expect(findings.map(({ rule, related }) => [rule, related.length])).toEqual([['cycle', 20_000]]);
  expect(findings[0].message.length).toBeLessThan(500);
});

test('the order takes the earliest-declared ready node, and leaves cycles out', () => {
  const nodes = { a: { after: 'c' }, b: { after: 'a' }, c: {}, d: {}, e: { after: 'e' }, f: { after: 'e' } };
  const { graph } = load({ nodes });
  expect(topologicalOrder(graph).map(({ id }) => id)).toEqual(['c', 'a', 'b', 'd']);
  expect([...findAncestors(graph, 'b')]).toEqual(['a', 'c']);
});

import { resolveInputs } from '../../src/graph/declarations.js';
import { loadGraph } from '../../src/graph/load.js';
import { loadSpec, spec } from '../support/spec.js';

const simple = { nodes: { work: {} }, edges: ['work > done'] };
const verdict = ({ diagnostics }) => diagnostics.map(({ severity, rule }) => `${severity} ${rule}`);

function changed(change, parts = simple) {
  const document = spec(parts);
  change(document);
  return loadGraph('graph.json', JSON.stringify(document));
}

function guarded(when, { reads = ['review'], work, state } = {}) {
  return loadSpec({
    state: { other: {}, ...state },
    nodes: { work: { writes: reads, ...work } },
    edges: [
      { from: 'work', to: 'done', when, reads },
      { from: 'work', to: 'failed', default: true },
    ],
  });
}

test('a spec becomes routed control', () => {
  const { graph, diagnostics } = loadSpec({
    state: { commit: { initial: true, type: 'string' } },
    nodes: {
      start: { run: 'make', reads: ['commit'], env: { SHA: '${{ commit }}' } },
      a: {},
      b: { kind: 'router' },
      meet: { join: { strategy: 'any' }, writes: ['notes'] },
      ask: { approval: { decision_state: 'decision', resume_state: ['commit'], minimum: 2 }, timeout: '2h' },
    },
    edges: ['start > a > meet > ask > done', 'start > b > meet'],
    parallel_groups: [{ source: 'start', branches: ['a', 'b'], join: 'meet', timeout: '1s' }],
  });
  expect(diagnostics).toEqual([]);
  expect(graph.control).toMatchObject({
    entry: 'start',
    intact: true,
    unbuilt: ['a', 'meet'],
    groups: [{ timeout: 1000 }],
  });
  expect(graph.nodes.get('start').env.get('SHA').reads).toEqual([{ context: 'state', keys: ['commit'] }]);
  expect(graph.nodes.get('meet').trigger).toEqual({ kind: 'branches', need: 1 });
  expect(graph.nodes.get('ask').gate).toMatchObject({ expiry: 7_200_000, policy: { minimum: 2 } });
  expect(graph.nodes.get('done').terminal).toEqual({ outcome: 'success', stated: false });
  expect(graph.nodes.get('failed').terminal).toEqual({ outcome: 'failure', stated: false });
  expect(() => resolveInputs(graph, {})).toThrow('"commit" is required');
});

test.each([
  ['Integer', 'number'],
  ['bool', 'boolean'],
  ['array of findings', 'array'],
  ['string[]', 'array'],
  ['list<string>', 'array'],
  ['map<string, int>', 'object'],
  ['list of ids or null', 'any'],
  ['listing', 'any'],
  ['string | string[]', 'any'],
])('the type "%s" is %s', (words, type) => {
  expect(loadSpec({ ...simple, state: { it: { type: words } } }).graph.fields.get('it').type).toBe(type);
});

test('an input of any type takes JSON or plain text', () => {
  const { graph } = loadSpec({ ...simple, state: { it: { type: 'Ticket', initial: true } } });
  expect(['[1]', 'a b', 'null'].map((it) => resolveInputs(graph, { it }).it)).toEqual([[1], 'a b', null]);
});

test.each([
  ['the number 1 as the version', (s) => (s.schema_version = 1), []],
  ['true as the version', (s) => (s.schema_version = true), ['error wrong-version']],
  ['absent loops', (s) => delete s.loops, []],
  ['null loops', (s) => (s.loops = null), ['error wrong-type']],
  ['recovery that is a list', (s) => (s.recovery = [1]), ['warning advised-section-missing']],
  ['true as a count', (s) => (s.nodes[0].retry.max_attempts = true), ['error wrong-type']],
  ['a number as text', (s) => (s.graph.goal = 7), ['error wrong-type']],
  ['blank text', (s) => (s.graph.goal = ' '), ['error bad-value']],
  ['a repeated side effect', (s) => (s.nodes[0].side_effects = ['a', 'a']), []],
  [
    'an unused quorum',
    (s) => Object.assign(s.nodes[0], { kind: 'join', join: { strategy: 'all', quorum: 0 } }),
    [],
  ],
  ['empty reads on a plain edge', (s) => Object.assign(s.edges[0], { reads: [], default: false }), []],
  ['an unknown key in a design', (s) => (s.edges[0].condition = 'a b'), ['warning unknown-key']],
  [
    'an unknown key beside a body',
    (s) => Object.assign(s.nodes[0], { run: 'make', colour: 1 }),
    ['error unknown-key'],
  ],
  [
    'a misspelt required key',
    (s) => delete Object.assign(s.graph, { goals: 'x' }).goal,
    ['error unknown-key'],
  ],
  ['a bad id that others name', (s) => (s.nodes[2].id = 'Failed'), ['error bad-identifier']],
])('%s', (_, change, expected) => {
  expect(verdict(changed(change))).toEqual(expected);
});

test('only an error in the flow leaves it in doubt', () => {
  expect(changed((s) => (s.graph.goal = '')).graph.control.intact).toBe(true);
  expect(changed((s) => (s.edges[0].to = 'gone')).graph.control.intact).toBe(false);
});

test.each([
  ['review.other.level == "other.x"', []],
  ["github.ref == 'main' && state.review.ok", []],
  ['review.ok && other', ['error expression-field-undeclared']],
  ['review.ok && ghost.ok', ['error expression-field-undeclared']],
  ['review.ok and not other', ['error expression-field-undeclared']],
  ['len(review["a"].other) > 1.5 and "other.x" in review', ['warning guard-unusable']],
  ['review.status == approved', ['warning guard-unusable']],
  ["nodes.ghost.status == 'failed'", ['warning guard-unusable']],
])('the guard %s', (when, expected) => {
  expect(verdict(guarded(when))).toEqual(expected);
});

test('a spec with bodies needs guards that we can evaluate', () => {
  expect(verdict(guarded('not review.ok', { work: { run: 'make' } }))).toEqual(['error guard-unusable']);
});

test('a bare field may have a hyphen, and hides a context', () => {
  const { graph } = guarded('env.name == "prod" && my-count > 1', { reads: ['env', 'my-count'] });
  const { guard } = graph.nodes.get('work').outgoing[0].choice;
  const contexts = { state: { env: { name: 'prod' }, 'my-count': 2 }, env: { name: 'other' } };
  expect(guard.evaluate((name) => contexts[name])).toBe(true);
});

test('a gate runs nothing and writes only its decision', () => {
  const approval = { decision_state: 'decision', resume_state: ['notes'] };
  const work = { approval, run: 'make', writes: ['decision', 'notes'] };
  expect(verdict(loadSpec({ ...simple, nodes: { work } }))).toEqual([
    'error not-on-gate',
    'error two-bodies',
  ]);
});

test('a silent terminal beside a stated success is not a success', () => {
  const nodes = { work: { run: 'make' }, shipped: { kind: 'terminal', outcome: 'success' } };
  expect(verdict(loadSpec({ ...simple, nodes }))).toEqual(['error outcome-missing']);
});

import { implies, parseCondition } from '../../src/check/analysis/conditions.js';
import { listFindings } from '../../src/check/check.js';
import { loadSpec } from '../support/spec.js';

const rulesOf = (parts) => listFindings(loadSpec(parts)).map(({ rule }) => rule);
const when = (from, to, text, more) => ({ from, to, when: text, reads: [/\w+/.exec(text)[0]], ...more });
const otherwise = (from, to) => ({ from, to, default: true });

test.each([
  ['x > 5', 'x > 2', true],
  ['x > 2', 'x > 5', false],
  ['x >= 5', 'x > 5', false],
  ['x > 4', 'x >= 5', false],
  ['x >= 5', 'x > 5 || x == 5', true],
  ['5 < state.x', '${{ x != 3 }}', true],
  ['!(x > 5)', 'x <= 5', false],
  ['x.a == "p" && y', "x['a'] != 'q'", true],
  ['x == "p"', 'x != "P"', false],
  ['x == ""', 'x != "0"', false],
  ['x == "p" || x == "q"', 'x == "p"', false],
  ['contains(x, "p") && y > 1', 'z || contains(x, "p")', true],
  ['x > 5', 'y > 2', false],
  ['x > 5 && x < 2', 'y', false],
])('%s implies %s: %s', (premise, conclusion, expected) => {
  expect(implies(parseCondition({ text: premise }), parseCondition({ text: conclusion }))).toBe(expected);
});

describe('refusals', () => {
  const effect = { side_effects: ['call'] };
  const state = { commit: { initial: true } };
  const gate = (field, target) => ({
    approval: { decision_state: field, resume_state: ['commit'], on_rejected: target, on_expired: target },
  });
  const approved = (from, to, field = 'd') => when(from, to, `${field}.status == "approved"`);

  test('gates may share a handler that has effects of its own', () => {
    const nodes = { one: gate('d', 'notify'), two: gate('e', 'notify'), deploy: effect, notify: effect };
    const edges = [
      approved('one', 'two'),
      approved('two', 'deploy', 'e'),
      'deploy > done',
      'notify > failed',
    ];
    edges.push(otherwise('one', 'notify'), otherwise('two', 'notify'));
    expect(rulesOf({ state, nodes, edges })).toEqual([]);
  });

  test.each([
    ['d.status == "approved"', []],
    ['commit.urgent', ['rejection-reaches-effect']],
  ])('a later guard %s before the effect', (guard, rules) => {
    const nodes = {
      ask: gate('d', 'pick'),
      pick: { reads: ['d', 'commit'] },
      deploy: effect,
      notify: effect,
    };
    const edges = ['ask > pick', when('pick', 'deploy', guard), otherwise('pick', 'notify')];
    expect(rulesOf({ state, nodes, edges: [...edges, 'deploy > done', 'notify > failed'] })).toEqual(rules);
  });

  test('a rejection may lead back to work that comes before the gate', () => {
    const nodes = { build: effect, ask: gate('d', 'build'), deploy: { ...effect, writes: ['health'] } };
    const edges = ['build > ask', approved('ask', 'deploy'), otherwise('ask', 'build')];
    edges.push(when('deploy', 'done', 'health.ok'), otherwise('deploy', 'build'));
    const loop = { nodes: Object.keys(nodes), exit_when: 'health.ok', reads: ['health'] };
    expect(rulesOf({ state, nodes, edges, loops: [{ ...loop, evaluate_after: 'deploy' }] })).toEqual([]);
  });

  test('plain edges to both targets are a fan-out', () => {
    const nodes = { ask: gate('d', 'failed'), deploy: effect };
    const edges = ['ask > deploy > done', 'ask > failed'];
    expect(rulesOf({ state, nodes, edges })).toEqual(['fan-out-without-group']);
  });
});

test.each([
  ['nodes.start.status', 'any', []],
  ['nodes.left.status', 'all', []],
  ['nodes.left.status', 'any', ['unsettled-read']],
  ['nodes.last.status', 'all', ['unsettled-read']],
  ['nodes.nobody.status', 'all', ['unknown-node']],
  ['state.commit', 'all', ['expression-field-undeclared']],
  ['loop.iteration', 'all', ['unavailable-context']],
  ['failure.reason', 'all', []],
])('reading %s after a join of %s', (read, strategy, rules) => {
  const last = { run: 'true', env: { VALUE: `\${{ ${read} }}` } };
  const parts = {
    state: { commit: { initial: true } },
    nodes: { start: {}, left: {}, right: {}, meet: { join: { strategy } }, last },
    edges: ['start > left > meet > last > done', 'start > right > meet'],
    parallel_groups: [{ source: 'start', branches: ['left', 'right'], join: 'meet' }],
  };
  expect(rulesOf(parts)).toEqual(rules);
});

test('groups may be nested 64 deep, and any number may follow one another', () => {
  const rulesWith = (count, edgesOf, last) => {
    const levels = Array.from({ length: count }, (_, level) => level);
    const nodesOf = (n) => Object.entries({ [`s${n}`]: {}, [`a${n}`]: {}, [`j${n}`]: { kind: 'join' } });
    const parts = levels.map(edgesOf);
    return rulesOf({
      nodes: { ...Object.fromEntries(levels.flatMap(nodesOf)), [`s${count}`]: {}, ...last.nodes },
      edges: [
        ...levels.map((n) => `s${n} > a${n} > j${n}`),
        ...parts.flatMap(({ edges }) => edges),
        last.edge,
      ],
      parallel_groups: levels.map((n) => ({
        source: `s${n}`,
        branches: [`a${n}`, parts[n].head],
        join: `j${n}`,
      })),
    });
  };
  const inside = (n) => ({
    head: `s${n + 1}`,
    edges: [`s${n} > s${n + 1}`, `j${n} > ${n ? `j${n - 1}` : 'done'}`],
  });
  const nested = (depth) => rulesWith(depth, inside, { edge: `s${depth} > j${depth - 1}` });
  expect(nested(64)).toEqual([]);
  expect(nested(65)).toEqual(['limit-exceeded']);

  const after = (n) => ({ head: `b${n}`, edges: [`s${n} > b${n} > j${n} > s${n + 1}`] });
  const heads = Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`b${n}`, {}]));
  expect(rulesWith(70, after, { nodes: heads, edge: 's70 > done' })).toEqual([]);
});

test('of a thousand gates in one loop, only the one whose rejection goes on is reported', () => {
  const levels = Array.from({ length: 1000 }, (_, n) => n);
  const refusalOf = (n) => (n === 700 ? 'e701' : `e${n}`);
  const nodes = levels.flatMap((n) => {
    const routes = { on_rejected: refusalOf(n), on_expired: refusalOf(n) };
    return [
      [`e${n}`, { side_effects: ['draft'] }],
      [`g${n}`, { approval: { decision_state: `d${n}`, resume_state: ['x'], ...routes } }],
    ];
  });
  const edges = levels.flatMap((n) => [
    `e${n} > g${n}`,
    { from: `g${n}`, to: `e${n + 1}`, when: `d${n}.status == "approved"`, reads: [`d${n}`] },
    { from: `g${n}`, to: refusalOf(n), default: true },
  ]);
  const design = loadSpec({
    state: { x: { initial: true } },
    nodes: { ...Object.fromEntries(nodes), e1000: { reads: ['x'], writes: ['x'] } },
    edges: [
      ...edges,
      { from: 'e1000', to: 'done', when: 'x.ok', reads: ['x'] },
      { from: 'e1000', to: 'e0', default: true },
    ],
    loops: [
      {
        nodes: [...nodes.map(([id]) => id), 'e1000'],
        exit_when: 'x.ok',
        reads: ['x'],
        evaluate_after: 'e1000',
      },
    ],
  });
  expect(listFindings(design).map(({ message }) => message)).toEqual([
    expect.stringMatching(/^"e701" has side effects .*: g700 \(is rejected\) → e701$/),
  ]);
});

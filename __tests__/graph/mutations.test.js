// However a valid file is spoilt, checking it gives findings with real lines, and never throws.
import { stringify } from 'yaml';
import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { spec } from '../support/spec.js';

const dag = {
  inputs: { target: { type: 'string', default: 'a', enum: ['a', 'b'] } },
  state: { notes: { type: 'array', merge: 'append' }, total: { merge: 'reduce', reducer: 'sum' } },
  checkpoint: { files: ['dist/**'] },
  defaults: { timeout: '1m' },
  nodes: {
    a: { run: 'make', writes: ['notes'], retry: { max_attempts: 2 } },
    b: { script: { file: 'jest.config.js' }, when: "inputs.target == 'a'", writes: ['total'] },
    meet: { after: ['a', 'b'], join: { quorum: 1 } },
    ask: { after: 'meet', approval: { approvers: ['alice'], fields: { why: { type: 'string' } } } },
    ship: { after: 'ask', run: 'ship', env: { BY: '${{ nodes.ask.outputs.by }}' }, secrets: ['KEY'] },
  },
  outputs: { notes: '${{ state.notes }}' },
};

const routed = spec({
  state: { commit: { initial: true }, notes: { type: 'array', merge: 'append' } },
  nodes: {
    start: { run: 'make', reads: ['commit'], env: { SHA: '${{ commit.sha }}' } },
    a: { writes: ['notes'] },
    b: { writes: ['notes'] },
    meet: { join: { strategy: 'quorum', quorum: 2 } },
    judge: { kind: 'router', reads: ['notes'], writes: ['review'] },
    ask: { approval: { decision_state: 'decision', resume_state: ['commit'] } },
    ship: { kind: 'side_effect', side_effects: ['deployment'] },
  },
  edges: [
    'start > a > meet > judge',
    'start > b > meet',
    { from: 'judge', to: 'ask', when: 'review.ok', reads: ['review'], priority: 1 },
    { from: 'judge', to: 'start', default: true },
    { from: 'ask', to: 'ship', when: 'decision.status == "approved"', reads: ['decision'] },
    { from: 'ask', to: 'failed', default: true },
    'ship > done',
  ],
  parallel_groups: [{ source: 'start', branches: ['a', 'b'], join: 'meet' }],
  loops: [
    {
      nodes: ['start', 'a', 'b', 'meet', 'judge'],
      exit_when: 'review.ok',
      reads: ['review'],
      evaluate_after: 'judge',
    },
  ],
});

const oddValues = [
  null,
  true,
  0,
  -1,
  1.5,
  1e30,
  '',
  ' ',
  '${{',
  'a."',
  'constructor',
  [],
  [null],
  [[]],
  {},
  { a: {} },
];
const oddKeys = [
  '__proto__',
  'constructor',
  'needs',
  'join',
  'approval',
  'failure',
  'when',
  'run',
  'graph',
  '',
];

function seeded(seed) {
  return (limit) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
}

function slotsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]);
}

function mutate(document, below) {
  const pick = (choices) => choices[below(choices.length)];
  const slots = slotsOf(document);
  const [parent, key] = pick(slots);
  const put = (name, value) =>
    Object.defineProperty(parent, name, {
      value: structuredClone(value),
      enumerable: true,
      configurable: true,
    });
  // Another value of the same key keeps the shape right, and so reaches the rules about meaning.
  const [donor] = pick(slots.filter((slot) => slot[1] === key));
  pick([
    () => put(key, pick(oddValues)),
    () => put(key, donor[key]),
    () => put(key, donor[key]),
    () => (Array.isArray(parent) ? parent.splice(Number(key), 1) : delete parent[key]),
    () => put(Array.isArray(parent) ? parent.length : pick(oddKeys), pick([...oddValues, parent[key]])),
  ])();
}

test.each([
  ['DAG form', dag],
  ['a Graph Spec', routed],
])('no mutation of %s crashes the checks', (_, valid) => {
  expect(listFindings(loadGraph('graph.json', JSON.stringify(valid)))).toEqual([]);
  const below = seeded(5);
  const rounds = 600;
  let refused = 0;
  for (let round = 0; round < rounds; round++) {
    const document = structuredClone(valid);
    for (let left = below(3); left >= 0; left--) mutate(document, below);
    const isYaml = round % 10 === 0;
    const whole = isYaml ? stringify(document) : JSON.stringify(document, null, 1);
    const text = below(8) === 0 ? whole.slice(0, below(whole.length)) : whole;
    const findings = listFindings(loadGraph(isYaml ? 'graph.yml' : 'graph.json', text));
    const lines = text.split('\n').length;
    expect(findings.filter(({ line }) => !(line >= 1 && line <= lines))).toEqual([]);
    if (findings.some(({ severity }) => severity === 'error')) refused++;
  }
  expect(refused).toBeGreaterThan(rounds / 2);
});

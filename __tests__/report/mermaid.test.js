import { loadGraph } from '../../src/graph/load.js';
import { mermaid } from '../../src/report/diagram/mermaid.js';

const node = (id, kind, more) => ({
  id,
  kind,
  purpose: id,
  reads: [],
  writes: [],
  side_effects: [],
  idempotent: true,
  timeout: '1m',
  retry: { max_attempts: 1 },
  ...(kind !== 'terminal' && { failure: { classification: 'terminal', on_failure: 'stop' } }),
  ...more,
});
const edges = (...pairs) => pairs.map((pair) => pair.split(' ')).map(([from, to]) => ({ from, to }));
const gate = { decision_state: 'v', resume_state: ['v'], on_rejected: 'stop', on_expired: 'stop' };

function chartOf(guard, view) {
  const spec = {
    schema_version: '1',
    graph: { id: 'g', goal: 'Ship.', entry: 'fork', terminals: ['end', 'stop'] },
    nodes: [
      node('fork', 'task'),
      node('left', 'task'),
      node('right', 'task'),
      node('meet', 'join', { join: { strategy: 'all' } }),
      node('pick', 'router'),
      node('ask', 'approval', { approval: gate }),
      node('ship', 'side_effect', { side_effects: ['site'] }),
      node('end', 'terminal'),
      node('stop', 'terminal'),
    ],
    edges: [
      ...edges('fork left', 'fork right', 'left meet', 'right meet', 'meet pick', 'ask ship', 'ship end'),
      { from: 'pick', to: 'ask', when: guard, reads: ['v'] },
      { from: 'pick', to: 'fork', default: true },
    ],
    parallel_groups: [
      { id: 'both', source: 'fork', branches: ['left', 'right'], join: 'meet', on_partial_failure: 'stop' },
    ],
    loops: [
      {
        id: 'again',
        nodes: ['fork', 'left', 'right', 'meet', 'pick'],
        exit_when: 'v',
        reads: ['v'],
        evaluate_after: 'pick',
        on_exhausted: 'stop',
        max_iterations: 3,
      },
    ],
    recovery: { checkpoint_state: [], on_unhandled_error: 'stop', on_cancel: 'stop' },
  };
  return mermaid(loadGraph('g.json', JSON.stringify(spec)).graph, view);
}

test('a spec has a shape for each kind, nested boxes, and its routes', () => {
  const lines = chartOf('v == 1')
    .split('\n')
    .map((line) => line.trim());
  expect(lines.slice(3, 16)).toEqual([
    'n5{{"ask"}}',
    'n6[["ship"]]',
    'n7(["end"])',
    'n8(["stop"])',
    'subgraph box_0 ["loop again, at most 3"]',
    'n0["fork"]',
    'n3[\\"meet"/]',
    'n4{"pick"}',
    'subgraph box_0_0 ["parallel both"]',
    'n1["left"]',
    'n2["right"]',
    'end',
    'end',
  ]);
  expect(lines).toEqual(
    expect.arrayContaining([
      'start --> n0',
      'n4 -->|"v == 1"| n5',
      'n4 -->|"otherwise"| n0',
      'anywhere -.->|"failed, unless drawn otherwise"| n8',
      'n5 -.->|"rejected"| n8',
      'n5 -.->|"expired"| n8',
      'n3 -.->|"partial failure"| n8',
      'n4 -.->|"exhausted"| n8',
    ]),
  );
  expect(lines.filter((line) => line.includes('unhandled'))).toEqual(['anywhere -.->|"unhandled error"| n8']);
});

test('a guard stays text, and is redacted before it is escaped', () => {
  const chart = chartOf('v == "]| <b>`x`\n%%{init}%% direction TB" || p*ss', {
    redact: (text) => text.replace('p*ss', 'hidden'),
    statusOf: () => 'skipped',
  });
  expect(chart).toMatch(/^ {2}n4 -->\|"[\w =#;]+ hidden"\| n5$/m);
  expect(chart).not.toContain('direction TB');
  expect(chart).toContain('n7(["end<br>skipped"]):::skipped');
});

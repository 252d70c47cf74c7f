import { mermaid } from '../../src/report/diagram/mermaid.js';
import { loadSpec } from '../support/spec.js';

function chartOf(guard, view) {
  const { graph } = loadSpec({
    nodes: {
      fork: {},
      left: {},
      right: {},
      meet: { kind: 'join' },
      pick: { kind: 'router', reads: ['v'] },
      ask: { approval: { decision_state: 'v', resume_state: ['v'] } },
      ship: { kind: 'side_effect', side_effects: ['site'] },
    },
    edges: [
      'fork > left > meet > pick',
      'fork > right > meet',
      'ask > ship > done',
      { from: 'pick', to: 'ask', when: guard, reads: ['v'] },
      { from: 'pick', to: 'fork', default: true },
    ],
    parallel_groups: [{ id: 'both', source: 'fork', branches: ['left', 'right'], join: 'meet' }],
    loops: [
      {
        id: 'again',
        nodes: ['fork', 'left', 'right', 'meet', 'pick'],
        exit_when: 'v',
        reads: ['v'],
        evaluate_after: 'pick',
      },
    ],
  });
  return mermaid(graph, view);
}

test('a spec has a shape for each kind, nested boxes, and its routes', () => {
  const lines = chartOf('v == 1')
    .split('\n')
    .map((line) => line.trim());
  expect(lines.slice(3, 16)).toEqual([
    'n5{{"ask"}}',
    'n6[["ship"]]',
    'n7(["done"])',
    'n8(["failed"])',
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
  expect(chart).toContain('n7(["done<br>skipped"]):::skipped');
});

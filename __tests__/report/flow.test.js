import { RunRecord } from '../../src/engine/record.js';
import { loadGraph } from '../../src/graph/load.js';
import { mermaid } from '../../src/report/diagram/mermaid.js';
import { redactEvent, runDocument } from '../../src/report/document.js';
import { Narrator } from '../../src/report/log.js';
import { runSummary } from '../../src/report/summary/run.js';
import { Redactor } from '../../src/secrets/redactor.js';

const loop = (nodes, more) => ({ nodes, exit_when: 'loop.iteration == 2', max_iterations: 2, ...more });
const run = 'true';
const { graph } = loadGraph(
  'graph.json',
  JSON.stringify({
    loops: { inner: loop(['b']), outer: loop(['a', 'b'], { on_exhausted: 'tell' }) },
    finally: ['tidy'],
    nodes: {
      a: { run },
      b: { after: 'a', run, for_each: [1] },
      c: { run, on_failure: 'tell' },
      tell: { run },
      tidy: { run },
    },
  }),
);
const start = {
  type: 'run_start',
  run_id: 'r',
  name: 'g',
  nodes: [...graph.nodes.keys()],
  inputs: {},
  state: {},
  at: 0,
};

test('the diagram nests loops, and dashes handlers and finally', () => {
  const chart = mermaid(graph);
  expect(chart).toMatch(
    /subgraph box_0 \["loop outer[^]*subgraph box_0_0 \["loop inner.*\n.*"b, for each item".*\n +end\n +end/,
  );
  for (const arrow of ['n2 -.->|"failed"| n3', 'n1 -.->|"exhausted"| n3', 'ending -.->|"finally"| n4'])
    expect(chart).toContain(arrow);
});

test('the log of 10,000 passes is short, and keeps failures and the exit', () => {
  const narrator = new Narrator(graph);
  const lines = [];
  for (let pass = 1; pass <= 10_000; pass++) {
    const events = [
      { type: 'loop_pass', loop: 'outer', pass },
      { type: 'node_start', node: 'a', attempt: 1 },
      { type: 'node_end', node: 'a', status: pass === 777 ? 'failed' : 'succeeded', latency_ms: 1 },
      { type: 'loop_check', loop: 'outer', pass, holds: pass === 10_000 },
    ];
    lines.push(...events.flatMap((event) => narrator.tell(event) ?? []));
  }
  expect(lines.length).toBeLessThan(200);
  expect(lines.join('\n')).toMatch(
    /most passes of outer[^]*a failed[^]*pass 2000\n[^]*holds after pass 10000$/,
  );
});

test('no view of routes, items and checks shows a secret, and a long route is cut in the middle', () => {
  const redactor = new Redactor();
  redactor.add('hunter2-secret');
  redactor.addField('pin');
  const trace = { guard: "x == 'hunter2-secret'", values: { 'state.x': 'hunter2-secret', 'state.pin': 737 } };
  const edge = {
    type: 'edge_selected',
    from: ['a'],
    to: 'b',
    route: 'guard',
    ...trace,
    declined: [{ to: 'c', ...trace }],
  };
  const events = [
    start,
    { type: 'node_ready', node: 'b', items: ['hunter2-secret'] },
    ...Array.from({ length: 300 }, () => edge),
    { type: 'branch_end', group: 'g', branch: 0, status: 'failed', reason: 'hunter2-secret' },
    { type: 'loop_check', loop: 'outer', pass: 2, holds: false, ...trace },
    { type: 'evaluation', scope: 'graph', target: 'g', metric: 'hunter2-secret', holds: false, ...trace },
    { type: 'run_end', status: 'exhausted', resumable: false, at: 1 },
  ];
  const record = RunRecord.of(events);
  const summary = runSummary(graph, record, redactor);
  const document = runDocument(record, redactor);
  const journal = events.map((event) => redactEvent(event, redactor));
  expect(JSON.stringify([summary, document, journal])).not.toMatch(/hunter2|737/);
  expect(summary).toMatch(
    /g: exhausted[^]*not to c[^]*201 steps are left out[^]*\| 301 \| branch 1 of g[^]*does not hold/,
  );
  expect(document).toMatchObject({
    loops: { outer: { passes: 2, exited: false } },
    evaluation: [{ holds: false }],
  });
});

test.each(['join', 'on_partial_failure'])('the route by %s leaves the group, not its source', (route) => {
  const record = RunRecord.of([
    start,
    { type: 'group_open', group: 'checks', from: 'a', heads: ['b'] },
    { type: 'edge_selected', from: ['a'], to: 'c', route },
  ]);
  expect(runSummary(graph, record, new Redactor())).toContain('| 2 | parallel group checks | c |');
});

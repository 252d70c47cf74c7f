import { RunRecord } from '../../src/engine/record.js';
import { runSummary } from '../../src/report/summary/run.js';
import { Redactor } from '../../src/secrets/redactor.js';
import { openGraph } from '../../src/session/session.js';
import { simulate } from '../support/simulation.js';
import { Workspace } from '../support/workspace.js';

/** The summary of a chain of nodes, each of which ended as `endings` says. */
function summaryOf(endings, redactor = new Redactor()) {
  const ids = Object.keys(endings);
  const nodes = Object.fromEntries(ids.map((id, at) => [id, { run: 'true', after: ids[at - 1] }]));
  const { graph } = openGraph(new Workspace({ nodes }).path('graph.yml'), false);
  const eventsOf = ([node, ending]) =>
    ending.status === 'skipped'
      ? [{ type: 'node_skip', node, ...ending, at: 0 }]
      : [
          { type: 'node_start', node, attempt: 1, at: 0 },
          { type: 'node_end', node, status: 'succeeded', ...ending, at: 1500 },
        ];
  const record = RunRecord.of([
    { type: 'run_start', run_id: 'r1', name: 'release', nodes: ids, inputs: {}, state: {}, at: 0 },
    ...Object.entries(endings).flatMap(eventsOf),
    { type: 'run_end', status: 'failed', reason: 'it broke', at: 2000 },
  ]);
  return runSummary(graph, record, redactor);
}

test('the status leads, then come the diagram, nodes, failures, outputs and summaries', () => {
  const summary = summaryOf({
    build: { output: { version: '1|2' }, summary: '```\nunclosed' },
    docs: { status: 'skipped', reason: 'a || b is false' },
    end: { status: 'failed', reason: 'exit code 1', log: 'last words\n', summary: '**Mine**' },
  });
  const inOrder = [
    'release: failed',
    're-run the job',
    'n2["end<br>failed"]:::failed',
    'n1 --> n2',
    '| build | ✅ succeeded | 1.5s | 1 |  |',
    'a \\|\\| b is false',
    'last words',
    '| build.version | 1\\|2 |',
    'unclosed\n```',
    '**Mine**',
  ].map((text) => summary.indexOf(text));
  expect(inOrder).not.toContain(-1);
  expect(inOrder).toEqual(inOrder.toSorted((a, b) => a - b));
});

test('a secret is redacted before it could be escaped or clipped', () => {
  const secret = 'pass|word*that"goes on';
  const redactor = new Redactor();
  redactor.add(secret);
  const output = { long: 'x'.repeat(990) + secret, nested: { secret } };
  const summary = summaryOf(
    { a: { output, summary: secret }, b: { status: 'failed', reason: secret, log: secret } },
    redactor,
  );
  expect(summary).not.toContain('pass');
});

test('a summary over 1 MiB loses its least important parts, and says which', () => {
  const many = Array.from({ length: 600 }, (_, at) => [`n${at}`, { summary: '語'.repeat(1000) }]);
  const summary = summaryOf({ ...Object.fromEntries(many), bad: { status: 'failed', log: 'last words' } });
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(1024 * 1024);
  expect(Buffer.byteLength(summary)).toBeGreaterThan(1_000_000);
  expect(summary).toContain('last words');
  expect(summary).toContain('| n599 |');
  expect(summary).toContain('```mermaid');
  expect(summary).toMatch(/Left out:_ n\d+, .* and \d+ more\n$/);
});

test('gates show who decided what and when, or until when they wait', () => {
  const nodes = { review: { approval: {} }, legal: { approval: {} } };
  const { graph } = openGraph(new Workspace({ nodes }).path('graph.yml'), false);
  const decision = {
    status: 'approved',
    by: ['alice'],
    reason: 'a|b @all',
    fields: { region: 'eu' },
    at: '2025-01-02T03:04:05.000Z',
  };
  const record = RunRecord.of([
    {
      type: 'run_start',
      run_id: 'r1',
      name: 'release',
      nodes: Object.keys(nodes),
      inputs: {},
      state: {},
      at: 0,
    },
    { type: 'gate_request', node: 'legal', message: 'Sign?', expires_at: 86_400_000, at: 0 },
    { type: 'gate_decision', node: 'review', decision, used: [], at: 1 },
    { type: 'node_end', node: 'review', status: 'succeeded', at: 1 },
    { type: 'run_suspend', waiting: ['legal'], reason: 'legal waits', at: 2 },
  ]);
  const summary = runSummary(graph, record, new Redactor());
  expect(summary).toContain('release: suspended');
  expect(summary).toContain('n1{{"legal<br>waiting"}}:::waiting');
  expect(summary).toContain('| legal | Sign? | 1970-01-02 00:00:00 UTC |');
  expect(summary).toContain(
    '| review | ✅ approved | alice | 2025-01-02 03:04:05 UTC | a\\|b @&#8203;all | region=eu |',
  );
});

test('it counts the items that failed, and names a compensation that was skipped', async () => {
  const compensate = { run: 'true', when: 'item == 1' };
  const each = { run: 'true', for_each: [1, 2, 3], allow_failure: true, compensate };
  const results = { 'each[1]': { failure: 'no' }, next: { failure: 'no' } };
  const { graph, record } = await simulate(
    { nodes: { each, next: { after: 'each', run: 'true' } } },
    { results },
  );
  const summary = runSummary(graph, record, new Redactor());
  expect(summary).toContain('3 items: 2 succeeded, 1 failed');
  expect(summary).toMatch(/2.*compensation \| .*skipped \| its condition was false/);
});

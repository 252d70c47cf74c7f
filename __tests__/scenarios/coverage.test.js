import { listSuiteFindings, runScenarioFiles } from '../../src/tools/scenarios/suite.js';
import { spec } from '../support/spec.js';
import { Workspace } from '../support/workspace.js';

const suiteOf = (graph, one) =>
  runScenarioFiles([new Workspace(graph, { 'graph.test.yml': { scenarios: { one } } }).dir]);
const missedBy = ({ coverage }) => coverage[0].missed.map(({ what }) => what).sort();
const guarded = (to, when, priority) => ({ from: 'review', to, when, reads: ['decision'], priority });

const gated = (approved) =>
  spec({
    nodes: {
      draft: { run: 'x', writes: ['plan'] },
      review: { approval: { decision_state: 'decision', resume_state: ['plan'] } },
      ship: { run: 'x' },
    },
    edges: [
      guarded('failed', 'decision.status == "rejected"', 1),
      guarded('ship', approved, 2),
      { from: 'review', to: 'failed', default: true },
      'draft > review',
      'ship > done',
    ],
  });
const plain = gated('decision.status == "approved"');
const waits = { expect: { status: 'suspended' } };
const edgesAndGuards = (suite) => missedBy(suite).filter((what) => what.includes('→'));

test("a gate's edges count only as far as an approval can take them", async () => {
  const suite = await suiteOf(plain, waits);
  expect(edgesAndGuards(suite)).toEqual([
    'ship → done',
    'the guard of review → failed (decision.status == "rejected") is false',
    'the guard of review → ship (decision.status == "approved") is true',
  ]);
  expect(missedBy(suite)).toContain('the "on_rejected" of review');
  expect(missedBy(suite)).not.toContain('the "on_failure" of review');
});

test('what an approval may or may not meet still counts', async () => {
  const when = 'decision.status == "approved" && decision.reason == "now"';
  expect(edgesAndGuards(await suiteOf(gated(when), waits))).toEqual(
    expect.arrayContaining(['review → failed (default)', `the guard of review → ship (${when}) is false`]),
  );
});

test('a constant guard has one answer, and a node that it turns off has no edges', async () => {
  const nodes = { a: { run: 'x', when: 'true' }, b: { after: 'a', run: 'x', when: 'false' } };
  const suite = await suiteOf({ nodes }, { expect: { status: 'succeeded' } });
  expect([suite.coverage[0].total, missedBy(suite)]).toEqual([2, []]);
});

test('a node that never runs anything cannot be stubbed', async () => {
  const suite = await suiteOf(plain, {
    stubs: { done: { fail: true } },
    decisions: { review: 'approve' },
    expect: { status: 'failed' },
  });
  expect(listSuiteFindings(suite).map(({ rule }) => rule)).toEqual(['bad-stub']);
});

test('a dry run follows the edge that an approval is sure to take', async () => {
  const { stdout } = await new Workspace(plain).cli(['run', 'graph.yml', '--dry-run', '--json']);
  const outcomes = Object.fromEntries(JSON.parse(stdout).steps.map(({ node, outcome }) => [node, outcome]));
  expect(outcomes).toEqual({ draft: 'run', review: 'run', ship: 'run', done: 'run', failed: 'handler' });
});

import { listFindings } from '../../src/check/check.js';
import { resolveFields } from '../../src/graph/declarations.js';
import { loadGraph } from '../../src/graph/load.js';

const load = (nodes, top) => loadGraph('graph.json', JSON.stringify({ ...top, nodes }));
const rulesOf = (nodes) => listFindings(load(nodes)).map(({ rule }) => rule);

test.each([{}, null])('approval: %j is a gate with the defaults', (approval) => {
  const { graph, diagnostics } = load(
    { review: { approval } },
    { defaults: { timeout: '1m' }, checkpoint: { files: 'dist/**' } },
  );
  expect(diagnostics).toEqual([]);
  expect(graph.nodes.get('review').gate).toMatchObject({
    expiry: 7 * 86_400_000,
    files: ['dist/**'],
    policy: { approvers: [], minimum: 1, allowSelf: false, via: ['comment'], fields: [] },
  });
});

test.each([
  true,
  false,
  'yes',
  [],
  { approvers: [] },
  { approvers: 'a, b' },
  { via: 'mail' },
  { minimum: 0 },
])('approval: %j is one error, and still a gate', (approval) => {
  const { graph, diagnostics } = load({ review: { approval } });
  expect(diagnostics.map(({ severity }) => severity)).toEqual(['error']);
  expect(graph.nodes.get('review').gate).toBeDefined();
});

test('a gate takes its own expiry, files and approvers', () => {
  const approval = { files: [], approvers: ['@alice', 'acme/platform', 'ci[bot]'], via: 'review' };
  const review = load(
    { review: { approval, timeout: '1h' } },
    { checkpoint: { files: 'a' } },
  ).graph.nodes.get('review');
  expect(review.timeout).toBeUndefined();
  expect(review.gate).toMatchObject({
    expiry: 3_600_000,
    files: [],
    policy: { approvers: ['alice', 'acme/platform', 'ci[bot]'], via: ['review'] },
  });
});

test('a gate has no body, and its message and show are checked', () => {
  expect(rulesOf({ review: { approval: {}, run: 'true' } })).toEqual(['two-bodies']);
  const approval = { message: '${{ inputs.x }}', show: '${{ nodes.plan.outputs }}' };
  expect(rulesOf({ plan: {}, review: { approval } })).toEqual(['unknown-input', 'unsettled-read']);
});

test('work behind a gate cannot be retried unless it says that this is safe', () => {
  const retried = (more) => ({
    review: { approval: {} },
    join: { after: 'review' },
    work: { after: 'join', run: 'true', retry: { max_attempts: 2 }, ...more },
  });
  expect(listFindings(load(retried()))).toMatchObject([
    {
      rule: 'unsafe-retry',
      message: expect.stringContaining('after a gate'),
      fix: expect.stringMatching(/side_effects: \[\].*idempotent/),
    },
  ]);
  for (const more of [{ setup: true }, { side_effects: [] }, { idempotent: true }])
    expect(rulesOf(retried(more))).toEqual([]);
});

test('fields are typed, defaulted and matched in any case', () => {
  const approval = { fields: { Region: { enum: ['eu', 'us'] }, count: { default: 1 } } };
  const { fields } = load({ review: { approval } }).graph.nodes.get('review').gate.policy;
  expect(resolveFields(fields, { region: 'eu' })).toEqual({
    values: { Region: 'eu', count: 1 },
    problems: [],
  });
  expect(resolveFields(fields, { COUNT: '2', count: 'x', constructor: 'y' }).problems).toEqual([
    'field "count" is given more than once',
    'unknown field "constructor"; the gate takes Region, count',
    'field "Region" is required, but was not given',
    'field "count" must be a number',
  ]);
});

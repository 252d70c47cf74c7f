import { simulate, withBodies } from '../support/simulation.js';

const day = 86_400_000;
const gated = (review = {}, more = {}) =>
  withBodies({
    build: {},
    review: { after: 'build', approval: {}, ...review },
    deploy: { after: 'review' },
    ...more,
  });

test('an early decision is kept, and is the output of the gate', async () => {
  const run = await simulate({ nodes: gated() }, { decisions: [[0, 'review', 'approved', 'fine']] });
  expect(run.started).toEqual(['build', 'deploy']);
  expect(run.record.node('review').output).toMatchObject({
    status: 'approved',
    by: ['alice'],
    reason: 'fine',
  });
});

test('a waiting gate takes no slot, and other branches run on', async () => {
  const nodes = gated({}, { docs: { after: 'build' }, site: { after: 'docs' } });
  const run = await simulate({ concurrency: 1, nodes }, { decisions: [[5000, 'review', 'approved']] });
  expect([run.started, run.record.node('site').endedAt]).toEqual([['build', 'docs', 'site', 'deploy'], 30]);
});

test('a rejection ends the run, and withdraws other requests', async () => {
  const run = await simulate(
    { nodes: gated({}, { other: { approval: {} } }) },
    { decisions: [[50, 'review', 'rejected', 'no']] },
  );
  expect(run.record).toMatchObject({ status: 'rejected', reason: '"review" was rejected by alice: no' });
  expect(run.statuses).toEqual({
    build: 'succeeded',
    review: 'rejected',
    deploy: 'blocked',
    other: 'cancelled',
  });
});

test('a gate expires seven days after its request, and never approves', async () => {
  const run = await simulate({ nodes: gated() }, { decisions: [[8 * day, 'review', 'approved']] });
  expect([run.record.status, run.record.endedAt, run.started]).toEqual(['expired', 10 + 7 * day, ['build']]);
});

test("the graph's timeout leaves out the time when only gates wait", async () => {
  const file = { timeout: '1s', nodes: gated() };
  const decisions = [[day, 'review', 'approved']];
  const taking = (takes) =>
    simulate(file, { decisions, results: { build: { takes: 600 }, deploy: { takes } } });
  expect((await taking(300)).record.status).toBe('succeeded');
  expect((await taking(500)).record).toMatchObject({
    status: 'failed',
    error: { cause: 'timeout', at: day + 400 },
  });
});

test('the request holds the message and what is shown', async () => {
  const approval = { message: 'Ship ${{ nodes.build.outputs.v }}?', show: '${{ nodes.build.outputs }}' };
  const run = await simulate(
    { nodes: gated({ approval }) },
    { results: { build: { output: { v: 2 } } }, suspends: true },
  );
  expect(run.eventsOf('gate_request')).toMatchObject([{ round: 1, message: 'Ship 2?', show: '{"v":2}' }]);
  expect([run.record.status, run.statuses.review, run.statuses.deploy]).toEqual([
    'suspended',
    'waiting',
    'pending',
  ]);
});

test.each([
  [{ plan: 'a' }, 'succeeded', undefined],
  [{ plan: 'a', extra: 'x' }, 'failed', '"review" failed: "extra" appeared after approval was requested'],
  [{ plan: 'b' }, 'failed', '"review" failed: "plan" changed after approval was requested'],
  [{}, 'failed', '"review" failed: "plan" went missing after approval was requested'],
])('pinned files that are %j at the approval leave the run %s', async (later, status, reason) => {
  const hash = (time) => (time < 100 ? { plan: 'a' } : later);
  const run = await simulate(
    { nodes: gated({ approval: { files: '*' } }) },
    { hash, decisions: [[100, 'review', 'approved']] },
  );
  expect([run.record.status, run.record.reason]).toEqual([status, reason]);
  expect(run.started.includes('deploy')).toBe(status === 'succeeded');
});

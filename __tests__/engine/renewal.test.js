import { simulate, withBodies } from '../support/simulation.js';

const muchLater = 1e10;
const release = (more = {}) => ({
  ...more,
  nodes: withBodies({ review: { approval: {} }, deploy: { after: 'review' }, ...more.nodes }),
});
const failAfterApproval = (file, failure) =>
  simulate(file, {
    decisions: [[1, 'review', 'approved']],
    results: { deploy: { failure: 'no', ...failure } },
  });
const refuse = (file, { journal }, more) =>
  simulate(file, { journal, at: muchLater, decisions: [[muchLater + 50, 'review', 'rejected']], ...more });

test('a renewal that is rejected stops the run, also after one that was interrupted', async () => {
  const { journal } = await failAfterApproval(release());
  const interrupted = await simulate(release(), { journal, at: muchLater, signalAt: muchLater + 5 });
  const run = await refuse(release(), interrupted);
  expect([run.record.status, run.started]).toEqual(['rejected', []]);
});

test('a retry of an effect in doubt does not stand in for the renewal', async () => {
  const run = await refuse(release(), await failAfterApproval(release(), { cutOff: true }), {
    resolve: () => 'retry',
  });
  expect([run.record.status, run.started]).toEqual(['rejected', []]);
});

test('what follows both finally and a gate is blocked when the renewal is rejected', async () => {
  const file = release({ finally: ['tidy'], nodes: { tidy: {}, announce: { after: ['tidy', 'review'] } } });
  const run = await refuse(file, await failAfterApproval(file));
  expect([run.started, run.statuses.announce]).toEqual([['tidy'], 'blocked']);
});

test.each([
  [1000, ['deploy']],
  [muchLater, []],
])('in a run that is over, a retry after %d ms starts %p', async (at, started) => {
  const file = release({ nodes: { audit: { approval: {} } } });
  const { journal } = await simulate(file, {
    decisions: [
      [1, 'review', 'approved'],
      [5, 'audit', 'rejected'],
    ],
    results: { deploy: { takes: 10, failure: 'killed', cutOff: true } },
  });
  const run = await simulate(file, { journal, at, resolve: () => 'retry' });
  expect([run.record.status, run.record.isOver, run.started]).toEqual(['rejected', true, started]);
});

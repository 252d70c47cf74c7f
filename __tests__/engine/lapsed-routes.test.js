import { simulate } from '../support/simulation.js';
import { spec } from '../support/spec.js';

test('a run that is over retries nothing on an expired approval, even behind a failure route', async () => {
  const file = spec({
    nodes: {
      build: { run: 'true', writes: ['image'] },
      review: { approval: { decision_state: 'decision', resume_state: ['image'] } },
      probe: { run: 'true', on_failure: 'deploy' },
      deploy: { run: 'true', side_effects: ['cloud'], idempotent: false, on_failure: 'page' },
      page: { run: 'true', side_effects: ['chat'] },
    },
    edges: [
      'build > review',
      { from: 'review', to: 'probe', when: "decision.status == 'approved'", reads: ['decision'] },
      { from: 'review', to: 'failed', default: true },
      'probe > done',
      'deploy > done',
      'page > failed',
    ],
  });
  const first = await simulate(file, {
    results: {
      build: { output: { image: {} } },
      probe: { failure: 'exited with code 1' },
      deploy: { failure: 'exited with code 137', exitCode: 137 },
    },
    decisions: [[15, 'review', 'approved']],
  });
  const retryAt = (at) => simulate(file, { journal: first.journal, at, resolve: () => 'retry' });
  const expiry = first.eventsOf('gate_request')[0].expires_at;
  expect((await retryAt(expiry - 1)).started).toEqual(['deploy']);
  expect((await retryAt(expiry + 1)).started).toEqual([]);
});

// Graphs whose gates are visited again or sit in a branch, for the tests of both doors. `note` is a body that leaves a trace.
import { spec } from './spec.js';

export const reviewLoop = (note) => ({
  name: 'release',
  checkpoint: { files: [] },
  loops: {
    revise: {
      nodes: ['draft', 'review'],
      exit_when: "nodes.review.status == 'succeeded'",
      max_iterations: 3,
    },
  },
  nodes: {
    draft: { run: note, side_effects: [] },
    review: { after: 'draft', approval: {} },
    publish: { after: 'review', run: note },
  },
});

/** The gates `legal` and `other`, each a branch of one group. */
export function gatedBranches(note, strategy) {
  const gate = (name) => ({
    approval: {
      decision_state: `${name}_said`,
      resume_state: ['plan'],
      on_rejected: 'meet',
      on_expired: 'meet',
    },
    timeout: '1h',
  });
  return spec({
    nodes: {
      fork: { run: `${note}; echo 'plan={}' >> "$GITHUB_OUTPUT"`, writes: ['plan'] },
      legal: gate('legal'),
      other: gate('other'),
      meet: { join: { strategy } },
      ship: { run: note },
    },
    edges: ['fork > legal > meet', 'fork > other > meet', 'meet > ship > done'],
    parallel_groups: [{ source: 'fork', branches: ['legal', 'other'], join: 'meet' }],
    recovery: {
      checkpoint_state: [],
      checkpoint_files: [],
      on_unhandled_error: 'failed',
      on_cancel: 'failed',
    },
  });
}

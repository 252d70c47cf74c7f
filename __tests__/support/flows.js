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

/** `legal` is a gate beside `other`, which is a second gate unless it is given. */
export function gatedBranches(note, strategy, other) {
  const gate = (name) => ({
    approval: { decision_state: `${name}_said`, resume_state: ['plan'] },
    timeout: '1h',
  });
  const exits = (from) => [
    { from, to: 'meet', when: `${from}_said.status == "approved"`, reads: [`${from}_said`] },
    { from, to: 'failed', default: true },
  ];
  return spec({
    nodes: {
      fork: { run: `${note}; echo 'plan={}' >> "$GITHUB_OUTPUT"`, writes: ['plan'] },
      legal: gate('legal'),
      other: other ?? gate('other'),
      meet: { join: { strategy } },
      ship: { run: note },
    },
    edges: [
      'fork > legal',
      'fork > other',
      ...exits('legal'),
      ...(other ? ['other > meet'] : exits('other')),
      'meet > ship > done',
    ],
    parallel_groups: [{ source: 'fork', branches: ['legal', 'other'], join: 'meet' }],
    recovery: {
      checkpoint_state: [],
      checkpoint_files: [],
      on_unhandled_error: 'failed',
      on_cancel: 'failed',
    },
  });
}

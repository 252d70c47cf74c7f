# Draft, and redraft from the reviewer's reason, three times at most. From the repository's root:
#   node dist/cli/index.js run examples/review-loop/graph.yml --suspend
#   node dist/cli/index.js reject review --reason "Mention the upgrade"
#   node dist/cli/index.js resume
#   node dist/cli/index.js approve review
#   node dist/cli/index.js resume
name: review-loop
checkpoint:
  files: [.build/review-loop/notes.txt] # what the approval is for
  exclude: [node_modules/.cache, .next/cache] # caches that a resumed run can do without

loops:
  revise:
    nodes: [draft, review]
    exit_when: nodes.review.status == 'succeeded'
    max_iterations: 3
    on_exhausted: hand_over

nodes:
  draft:
    side_effects: []
    env:
      PASS: ${{ loop.iteration }}
      FEEDBACK: ${{ nodes.review.outputs.reason }} # empty in the first pass
    run: |
      mkdir -p .build/review-loop
      text="Release notes, draft $PASS${FEEDBACK:+ ($FEEDBACK)}"
      echo "$text" > .build/review-loop/notes.txt
      echo "text=$text" >> "$GITHUB_OUTPUT"

  review:
    after: draft
    timeout: 3d
    approval:
      message: Publish these notes? To ask for changes, reject with a reason.
      show: ${{ nodes.draft.outputs.text }}

  publish:
    after: review
    side_effects: [website]
    run: cp .build/review-loop/notes.txt .build/review-loop/published.txt

  hand_over:
    env:
      REASON: ${{ failure.reason }}
    run: echo "A person has to write these notes, since $REASON"

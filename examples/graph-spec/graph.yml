# A complete Graph Spec: draft a notice, have two of three checks pass, and redraft until a person approves.
# From the repository's root:
#   node dist/cli/index.js run examples/graph-spec/graph.yml --input topic=maintenance --suspend
#   node dist/cli/index.js approve review
#   node dist/cli/index.js resume
schema_version: '1'

graph:
  id: graph-spec
  goal: Publish a notice that has passed its checks and that a person has approved.
  entry: draft
  terminals: [published, abandoned]
  controls: { max_steps: 40, timeout: 30m }

state:
  - name: topic
    description: What the notice is about.
    type: string
    owner: caller
    writers: []
    merge: replace
    sensitive: false
    persist: true
    initial: true
  - name: text
    description: The latest draft.
    type: string
    owner: draft
    writers: [draft]
    merge: replace
    sensitive: false
    persist: true
    initial: false
  - name: decision
    description: What the reviewer said.
    type: object
    owner: review
    writers: [review]
    merge: replace
    sensitive: false
    persist: true
    initial: false
  - name: address
    description: Where the notice can be read.
    type: string
    owner: publish
    writers: [publish]
    merge: replace
    sensitive: false
    persist: true
    initial: false

nodes:
  - id: draft
    kind: task
    purpose: Write the notice.
    reads: [topic]
    writes: [text]
    side_effects: []
    idempotent: true
    timeout: 2m
    retry: { max_attempts: 2 }
    failure: { classification: retryable, on_failure: report }
    env:
      TOPIC: ${{ topic }}
    run: echo "text=A notice about $TOPIC" >> "$GITHUB_OUTPUT"

  - id: length
    kind: task
    purpose: Check that it fits in a banner.
    reads: [text]
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    failure: { classification: correctable, on_failure: report }
    env:
      TEXT: ${{ text }}
    run: test "${#TEXT}" -le 80

  - id: spelling
    kind: task
    purpose: Check the spelling.
    reads: [text]
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    failure: { classification: correctable, on_failure: report }
    env:
      TEXT: ${{ text }}
    run: '[[ "$TEXT" != *teh* ]]'

  - id: tone
    kind: task
    purpose: Check that it does not shout.
    reads: [text]
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    failure: { classification: correctable, on_failure: report }
    env:
      TEXT: ${{ text }}
    run: '[[ "$TEXT" != *!* ]]'

  - id: checked
    kind: join
    purpose: Go on once two checks have passed.
    reads: []
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    failure: { classification: terminal, on_failure: report }
    join: { strategy: quorum, quorum: 2 }

  - id: review
    kind: approval
    purpose: Have a person read it.
    reads: [text]
    writes: [decision]
    side_effects: []
    idempotent: true
    timeout: 3d
    retry: { max_attempts: 1 }
    failure: { classification: rejectable, on_failure: report }
    approval:
      decision_state: decision
      resume_state: [text]
      on_rejected: draft
      on_expired: abandoned
      message: Publish this notice?
      show: ${{ text }}

  - id: publish
    kind: side_effect
    purpose: Put the notice on the website.
    reads: [text]
    writes: [address]
    side_effects: [website]
    idempotent: false
    timeout: 1m
    retry: { max_attempts: 1 }
    failure: { classification: terminal, on_failure: report }
    env:
      TEXT: ${{ text }}
    run: |
      mkdir -p .build/graph-spec
      echo "$TEXT" > .build/graph-spec/notice.txt
      echo "address=.build/graph-spec/notice.txt" >> "$GITHUB_OUTPUT"

  - id: report
    kind: task
    purpose: Say that there will be no notice.
    reads: [topic]
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    failure: { classification: terminal, on_failure: abandoned }
    env:
      TOPIC: ${{ topic }}
    run: echo "The notice about $TOPIC needs a person"

  - id: published
    kind: terminal
    purpose: The notice is out.
    reads: []
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    outcome: success

  - id: abandoned
    kind: terminal
    purpose: The run gave up.
    reads: []
    writes: []
    side_effects: []
    idempotent: true
    timeout: 1m
    retry: { max_attempts: 1 }
    outcome: failure

edges:
  - { from: draft, to: length }
  - { from: draft, to: spelling }
  - { from: draft, to: tone }
  - { from: length, to: checked }
  - { from: spelling, to: checked }
  - { from: tone, to: checked }
  - { from: checked, to: review }
  - { from: review, to: publish, when: decision.status == "approved", reads: [decision], priority: 1 }
  - { from: review, to: draft, when: decision.status == "rejected", reads: [decision], priority: 2 }
  - { from: review, to: abandoned, default: true }
  - { from: publish, to: published }
  - { from: report, to: abandoned }

parallel_groups:
  - id: checks
    source: draft
    branches: [length, spelling, tone]
    join: checked
    on_partial_failure: report
    timeout: 5m

loops:
  - id: revise
    nodes: [draft, length, spelling, tone, checked, review]
    exit_when: decision.status == "approved"
    reads: [decision]
    evaluate_after: review
    max_iterations: 3
    on_exhausted: report

recovery:
  checkpoint_state: [topic, text, decision]
  checkpoint_exclude: [node_modules/.cache, .next/cache] # caches that a resumed run can do without
  on_unhandled_error: report
  on_cancel: abandoned

evaluation:
  checks:
    - scope: node
      target: publish
      metric: Only an approved notice has an address.
      expect: '!address || decision.status == "approved"'
    - scope: loop
      target: revise
      metric: Drafts needed for an approval.

observability:
  capture: [node_start, node_end, edge_selected, state_delta, retry, latency, error]
  redact_sensitive_state: true

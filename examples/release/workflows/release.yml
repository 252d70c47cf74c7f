# Copy this file to .github/workflows/, with those in examples/wake/workflows/.
name: release
on:
  push:
    tags: ['v*']

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 30 # a suspended job does not count its wait
    permissions:
      actions: read # the job's own name, for wake
      contents: write # the checkpoint
      issues: write # the issue that holds the request
      statuses: write # the graphgate/release commit status
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      # Name the repository and the full commit that you take graphgate from.
      - uses: OWNER/graphgate@REF # zizmor: ignore[unpinned-uses]
        with:
          graph: examples/release/graph.yml
          # To keep the key from people with write access, put it in an Environment whose deployment rule
          # is the tag pattern v*, and add a ruleset that limits who may create such tags.
          checkpoint-key: ${{ secrets.GRAPHGATE_CHECKPOINT_KEY }} # zizmor: ignore[secrets-outside-env]
          inputs: |
            version: ${{ toJSON(github.ref_name) }}

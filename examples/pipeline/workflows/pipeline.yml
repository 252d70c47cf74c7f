# Copy this file to .github/workflows/.
name: pipeline
on: pull_request

permissions: {}

jobs:
  pipeline:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      # Name the repository and the full commit that you take graphgate from.
      - uses: OWNER/graphgate@REF # zizmor: ignore[unpinned-uses]
        with:
          graph: examples/pipeline/graph.yml

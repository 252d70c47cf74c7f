# Copy this file to .github/workflows/.
name: deploy
on: pull_request

permissions: {}

jobs:
  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 75 # longer than the gate's timeout
    permissions:
      contents: read
      pull-requests: write # the request, and replies
      statuses: write # the graphgate/deploy commit status
      actions: read # when the run began, and who began it
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/graphgate@REF # the repository and commit that you take graphgate from
        with:
          graph: examples/deploy/graph.yml

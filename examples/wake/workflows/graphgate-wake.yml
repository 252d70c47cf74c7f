# Copy this file to .github/workflows/ on the default branch. It serves every graph in the repository.
name: graphgate wake
on:
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]

permissions: {}

jobs:
  wake:
    # A comment that holds no command takes no runner.
    if: >-
      github.event_name == 'pull_request_review' ||
      contains(github.event.comment.body, '/approve') ||
      contains(github.event.comment.body, '/reject') ||
      contains(github.event.comment.body, '/abort') ||
      contains(github.event.comment.body, '/retry') ||
      contains(github.event.comment.body, '/assume-done')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: write # re-run a suspended job
      contents: read # who has write access
      issues: write # read decisions, and answer them
      pull-requests: write # the same, on pull requests
      statuses: read # whether a newer run has skipped the gate
    steps:
      # Name the repository and the full commit that you take graphgate from.
      - uses: OWNER/graphgate@REF # zizmor: ignore[unpinned-uses]
        with:
          command: wake

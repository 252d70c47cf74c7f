# Copy this file to .github/workflows/ on the default branch. It acts on expiries, closed threads,
# and decisions that came while a run was busy.
# It is a file of its own because GitHub may disable a scheduled workflow in an idle repository.
name: graphgate scheduled wake
on:
  schedule:
    - cron: '17 * * * *'
  workflow_dispatch:

permissions: {}

jobs:
  wake:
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

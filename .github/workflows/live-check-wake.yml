# Wakes the live check. It has no pull_request_review trigger, under which `uses: ./` would run a pull request's code.
name: Live check wake
on:
  issue_comment:
    types: [created]
  workflow_dispatch:

permissions: {}

jobs:
  wake:
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event.issue.user.login == 'github-actions[bot]' && contains(github.event.comment.body, '/'))
    runs-on: ubuntu-slim
    timeout-minutes: 10
    permissions:
      actions: write # re-run the suspended job
      contents: read # the checkout, and who has write access
      issues: write # read decisions, and answer them
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: wake

# Takes this commit's action through suspend, comment, wake and resume. CONTRIBUTING.md has the steps.
name: Live check
on: workflow_dispatch

permissions: {}

jobs:
  live-check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # the job's own name, for wake
      contents: write # the checkpoint
      issues: write # the issue that holds the request
      statuses: write # the graphgate/live-check commit status
    steps:
      # Without a key the gate would wait in place until the job timed out.
      - name: Require the checkpoint key
        env:
          HAS_KEY: ${{ secrets.GRAPHGATE_CHECKPOINT_KEY != '' }} # zizmor: ignore[secrets-outside-env]
        run: |
          if [[ $HAS_KEY != true ]]; then
            echo '::error::Set the secret GRAPHGATE_CHECKPOINT_KEY first. See CONTRIBUTING.md.'
            exit 1
          fi
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: ./
        with:
          graph: .ci/live-check.yml
          strict: true
          suspend-after: 0s
          checkpoint-key: ${{ secrets.GRAPHGATE_CHECKPOINT_KEY }} # zizmor: ignore[secrets-outside-env]

# Copy this file to .github/workflows/, with those in examples/wake/workflows/.
# Set the variables MODEL_BASE_URL and MODEL, and the secret OPENAI_API_KEY.
name: agent-loop
on: pull_request

permissions: {}

jobs:
  agent-loop:
    runs-on: ubuntu-latest
    timeout-minutes: 30 # a suspended job does not count its wait
    permissions:
      actions: read # the job's own name, for wake
      contents: write # the checkpoint
      pull-requests: write # the request, and replies
      statuses: write # the graphgate/agent-loop commit status
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      # Name the repository and the full commit that you take graphgate from.
      - uses: OWNER/graphgate@REF # zizmor: ignore[unpinned-uses]
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          graph: examples/agent-loop/graph.yml
          inputs: |
            base_url: ${{ toJSON(vars.MODEL_BASE_URL) }}
            model: ${{ toJSON(vars.MODEL) }}
          # Anyone with write access can read this key from a pull request. An Environment limited to protected
          # branches would refuse this trigger: to use one, run on a push to such a branch instead.
          checkpoint-key: ${{ secrets.GRAPHGATE_CHECKPOINT_KEY }} # zizmor: ignore[secrets-outside-env]

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci
      - uses: ./
        with:
          graph: examples/ci/graph.yml
          strict: true
          log: grouped

  # Nothing is installed: this is the committed bundle, as users get it.
  smoke:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@a0853c24544627f65ddf259abe73b1d18a591444 # v5.0.0
        with:
          node-version: ${{ matrix.node }}
          package-manager-cache: false
      - run: git init --quiet --bare "$RUNNER_TEMP/checkpoints.git"
      - name: The action, with checkpoints
        uses: ./
        with:
          graph: __tests__/fixtures/smoke/work.yml
          checkpoint-key: not-a-secret-since-the-remote-is-a-scratch-folder
          checkpoint-remote: ${{ runner.temp }}/checkpoints.git
      - name: The CLI
        run: node dist/cli/index.js run __tests__/fixtures/smoke/work.yml
      - name: The CLI, suspended and resumed
        run: |
          code=0
          node dist/cli/index.js run __tests__/fixtures/smoke/gate.yml --suspend || code=$?
          test "$code" = 3
          test ! -e .build/smoke-deployed
          node dist/cli/index.js approve review
          node dist/cli/index.js resume
          grep built .build/smoke-deployed
      - name: Windows' own shells, started from PowerShell
        if: runner.os == 'Windows'
        shell: pwsh
        run: node dist/cli/index.js run __tests__/fixtures/smoke/windows.yml

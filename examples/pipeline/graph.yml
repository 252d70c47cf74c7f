# Install, then lint, test and build at the same time, then package. From the repository's root:
#   node dist/cli/index.js run examples/pipeline/graph.yml
name: pipeline
defaults:
  timeout: 10m

nodes:
  install:
    setup: true
    run: echo "Installing the dependencies"

  lint:
    after: install
    run: echo "Linting"

  test:
    after: install
    retry: { max_attempts: 2 }
    run: echo "Testing"

  build:
    after: install
    run: echo "version=1.0.0" >> "$GITHUB_OUTPUT"

  package:
    after: [lint, test, build]
    env:
      VERSION: ${{ nodes.build.outputs.version }}
    run: echo "Packaging $VERSION"

outputs:
  version: ${{ nodes.build.outputs.version }}

# This repository's own checks. From its root, after `npm ci`:
#   node dist/cli/index.js run examples/ci/graph.yml
name: ci
defaults:
  timeout: 15m

nodes:
  format:
    run: npm run format:check
  lint:
    run: npm run lint
  typecheck:
    run: npm run typecheck
  test:
    after: typecheck
    run: npm test
  scenarios:
    run: node dist/cli/index.js test examples

# Find the packages, test each of them, and add up the results. From the repository's root:
#   node dist/cli/index.js run examples/fan-out/graph.yml
name: fan-out

nodes:
  discover:
    run: echo '["api", "web", "worker"]' > "$GRAPHGATE_RESULT"

  test:
    after: discover
    for_each: ${{ nodes.discover.outputs }}
    max_parallel: 2
    retry: { max_attempts: 2 } # for each item
    env:
      PACKAGE: ${{ item }}
    run: |
      echo "Testing $PACKAGE"
      echo "passed=${#PACKAGE}" >> "$GITHUB_OUTPUT"

  # The results are in the order of the items, whichever finished first.
  total:
    after: test
    script: return nodes.test.outputs.reduce((sum, { passed }) => sum + Number(passed), 0);

outputs:
  passed: ${{ nodes.total.outputs }}

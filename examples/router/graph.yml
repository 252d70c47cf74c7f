# Classify a change, and take the one route that fits it. From the repository's root:
#   node dist/cli/index.js run examples/router/graph.yml --input path=docs/guide.md
name: router
inputs:
  path: { type: string, default: src/main.c }

nodes:
  classify:
    env:
      CHANGED: ${{ inputs.path }}
    run: |
      case "$CHANGED" in
        docs/*) kind=docs ;;
        src/*) kind=code ;;
        *) kind=other ;;
      esac
      echo "kind=$kind" >> "$GITHUB_OUTPUT"

  check_docs:
    after: classify
    when: nodes.classify.outputs.kind == 'docs'
    run: echo "Checking the links"

  check_code:
    after: classify
    when: nodes.classify.outputs.kind == 'code'
    run: echo "Running the tests"

  check_all:
    after: classify
    when: nodes.classify.outputs.kind == 'other'
    run: echo "Running every check"

  # The routes that were skipped do not hold it back.
  report:
    after: [check_docs, check_code, check_all]
    run: echo "The change has passed its checks"

outputs:
  kind: ${{ nodes.classify.outputs.kind }}

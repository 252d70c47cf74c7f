# node dist/cli/index.js test examples/router
scenarios:
  documentation:
    stubs: { classify: { output: { kind: docs } } }
    expect: { route: [classify, check_docs, report], graph_outputs: { kind: docs } }

  code:
    stubs: { classify: { output: { kind: code } } }
    expect: { route: [classify, check_code, report] }

  anything else:
    stubs: { classify: { output: { kind: other } } }
    expect: { route: [classify, check_all, report] }

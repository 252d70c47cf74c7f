# node dist/cli/index.js test examples/pipeline
scenarios:
  a build that passes its checks is packaged:
    stubs: { build: { output: { version: 2.0.0 } } }
    expect: { status: succeeded, ran: package, graph_outputs: { version: 2.0.0 } }

  tests that fail twice stop it:
    stubs: { test: { exit_code: 1 } }
    expect: { status: failed, not_ran: package, nodes: { test: { attempts: 2 } } }

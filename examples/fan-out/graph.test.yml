# node dist/cli/index.js test examples/fan-out
scenarios:
  only the flaky package is tested again:
    stubs:
      discover: { output: [api, web] }
      test:
        output: { passed: '3' }
        items:
          web: { attempts: [{ exit_code: 1 }, { output: { passed: '4' } }] }
    expect:
      route: [discover, test, total]
      nodes: { test: { status: succeeded, attempts: 2 } }
      outputs: { test: [{ passed: '3' }, { passed: '4' }] }

  a broken package fails the run:
    stubs:
      discover: { output: [api, web] }
      test: { items: { api: { exit_code: 1 } } }
    expect: { status: failed, not_ran: total }

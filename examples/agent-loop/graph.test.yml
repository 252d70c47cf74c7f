# node dist/cli/index.js test examples/agent-loop
scenarios:
  a failed test and a rejection each get another pass:
    inputs: &inputs { base_url: 'http://localhost:11434/v1', model: any }
    stubs:
      test: { visits: [{ exit_code: 1, log: 1 test failed }, { exit_code: 0 }] }
    decisions: { review: [{ reject: Use a regular expression }, approve] }
    expect:
      status: succeeded
      route: [prepare, patch, test, patch, test, review, patch, test, review, keep]

  a person takes over after three passes:
    inputs: *inputs
    stubs: { test: { exit_code: 1 } }
    expect: { status: exhausted, ran: hand_over, not_ran: [review, keep], nodes: { patch: { visits: 3 } } }

  the token budget ends it sooner:
    inputs: *inputs
    stubs:
      patch: { usage: { input_tokens: 50000, output_tokens: 10000 } }
      test: { exit_code: 1 }
    expect: { status: exhausted, nodes: { patch: { visits: 2 } } }

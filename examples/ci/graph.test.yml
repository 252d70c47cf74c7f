# node dist/cli/index.js test examples/ci
scenarios:
  every check passes:
    expect: { status: succeeded, ran: [format, lint, typecheck, test, scenarios] }

  a type error spares the tests:
    stubs:
      typecheck: { exit_code: 2 }
    expect: { status: failed, not_ran: test }

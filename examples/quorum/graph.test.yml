# node dist/cli/index.js test examples/quorum
scenarios:
  the announcement does not wait for the far mirror:
    stubs: { mirror_far: { takes: 1m } }
    expect: { status: succeeded, ran: announce }

  a late failure still fails the run:
    stubs: { mirror_far: { takes: 1m, exit_code: 1 } }
    expect: { status: failed, nodes: { announce: succeeded } }

# node dist/cli/index.js test examples/saga
scenarios:
  a healthy service stays:
    expect: { status: succeeded, route: [lock, database, service, verify, unlock] }

  an unhealthy one is undone, newest first:
    stubs: { verify: { exit_code: 1 } }
    expect:
      status: failed
      route: [lock, database, service, verify, 'service:compensation', 'database:compensation', alert, unlock]

  the database is dropped even if the service will not stop:
    stubs:
      verify: { exit_code: 1 }
      service: { compensation: { exit_code: 1 } }
    expect: { status: failed, ran: 'database:compensation' }

  a cancelled run unlocks:
    cancel: { during: verify }
    expect: { status: cancelled, ran: unlock, not_ran: alert }

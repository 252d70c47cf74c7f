# node dist/cli/index.js test examples/release
scenarios:
  a failed publish resumes without repeating the rest:
    stubs: { publish: { visits: [{ exit_code: 1 }, { exit_code: 0 }] } }
    decisions: { review: { approve: {}, by: [alice, bob] } }
    resume: true
    expect: { status: succeeded, route: [build, test, review, draft, publish, publish] }

  nobody is asked about a build that fails its tests:
    stubs: { test: { exit_code: 1 } }
    expect: { status: failed, route: [build, test] }

# node dist/cli/index.js test examples/graph-spec
scenarios:
  a redraft is published:
    inputs: &inputs { topic: maintenance }
    stubs:
      draft: { visits: [{ writes: { text: First } }, { writes: { text: Second } }] }
    decisions: { review: [{ reject: Too vague }, approve] }
    expect:
      status: succeeded
      nodes: { draft: { visits: 2 }, publish: { visits: 1 } }
      state: { text: Second }

  two checks outvote the third:
    inputs: *inputs
    stubs: { length: { exit_code: 1 } }
    decisions: { review: approve }
    expect: { status: succeeded, nodes: { length: failed } }

  two failed checks end it:
    inputs: *inputs
    stubs: { spelling: { exit_code: 1 }, tone: { timeout: true } }
    expect: { status: failed, ran: report, not_ran: review }

  three rejections end it:
    inputs: *inputs
    decisions: { review: [reject, reject, reject] }
    expect: { status: rejected, ran: [report, abandoned], not_ran: publish }

  nobody answers:
    inputs: *inputs
    decisions: { review: expire }
    expect: { status: expired, not_ran: publish }

  neither the draft nor the report can be written:
    inputs: *inputs
    stubs: { draft: { exit_code: 1 }, report: { exit_code: 1 } }
    expect: { status: failed, route: [draft, report, abandoned] }

  the website is down:
    inputs: *inputs
    stubs: { publish: { exit_code: 7 } }
    decisions: { review: approve }
    expect: { status: failed, ran: report, nodes: { publish: { attempts: 1 } } }

  it is cancelled at the gate:
    inputs: *inputs
    cancel: { during: review }
    expect: { status: cancelled, ran: abandoned, not_ran: publish }

# node dist/cli/index.js test examples/plan-apply
scenarios:
  a new runner sets up again, and keeps the plan:
    crash: { during: review }
    decisions: { review: { approve: {}, after: 2d } }
    expect: { status: succeeded, route: [init, plan, review, apply], ran: 'init:setup' }

  an apply that was cut off waits for a person:
    decisions: { review: approve }
    crash: { during: apply }
    expect: { status: suspended, nodes: { apply: in_doubt } }

  an apply that did finish is not repeated:
    decisions: { review: approve }
    crash: { during: apply }
    doubts: { apply: assume-done }
    expect: { status: succeeded, nodes: { apply: { visits: 1, attempts: 1 } } }

  a rejected plan is not applied:
    decisions: { review: reject }
    expect: { status: rejected, not_ran: apply }

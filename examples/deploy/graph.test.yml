# node dist/cli/index.js test examples/deploy
scenarios:
  an approved build is deployed:
    decisions: { review: approve }
    expect: { status: succeeded, route: [build, review, deploy] }

  nothing is deployed without a decision:
    expect: { status: suspended, not_ran: deploy }

  nothing is deployed after a rejection:
    decisions: { review: { reject: Not on a Friday } }
    expect: { status: rejected, not_ran: deploy }

  nothing is deployed after three days:
    decisions: { review: expire }
    expect: { status: expired, not_ran: deploy }

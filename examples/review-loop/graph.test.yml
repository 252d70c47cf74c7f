# node dist/cli/index.js test examples/review-loop
scenarios:
  the second draft is published:
    decisions: { review: [{ reject: Mention the upgrade }, approve] }
    expect: { status: succeeded, route: [draft, review, draft, review, publish] }

  a person takes over after three rejections:
    decisions: { review: [reject, reject, reject] }
    expect: { status: exhausted, ran: hand_over, not_ran: publish }

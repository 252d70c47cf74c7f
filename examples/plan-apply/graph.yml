# Plan, approve, then apply that very plan. docs/guides/resuming.md has the lines for Terraform.
# From the repository's root:
#   node dist/cli/index.js run examples/plan-apply/graph.yml --suspend
#   node dist/cli/index.js approve review
#   node dist/cli/index.js resume
name: plan-apply
checkpoint:
  files: [.build/plan-apply/plan]

nodes:
  # A new runner has no providers, so this runs again on every resume.
  init:
    setup: true
    run: sh examples/plan-apply/infra.sh init

  plan:
    after: init
    run: sh examples/plan-apply/infra.sh plan

  review:
    after: plan
    timeout: 3d
    approval:
      message: Apply this plan to production?
      show: ${{ nodes.plan.outputs.text }}

  apply:
    after: review
    side_effects: [infrastructure]
    run: sh examples/plan-apply/infra.sh apply

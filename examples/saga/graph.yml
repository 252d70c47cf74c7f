# Set up a service in three steps, and undo them, newest first, if one fails. From the repository's root:
#   node dist/cli/index.js run examples/saga/graph.yml
#   node dist/cli/index.js run examples/saga/graph.yml --input healthy=false
name: saga
inputs:
  healthy: { type: boolean, default: true }
checkpoint:
  files: [.build/saga/steps.txt]
env:
  STEPS: .build/saga/steps.txt
finally: [unlock]

nodes:
  lock:
    run: mkdir -p .build/saga && echo "lock" > "$STEPS"

  database:
    after: lock
    side_effects: [database]
    run: echo "create database" >> "$STEPS"
    compensate:
      run: echo "drop database" >> "$STEPS"

  service:
    after: database
    side_effects: [cluster]
    run: echo "start service" >> "$STEPS"
    compensate:
      run: echo "stop service" >> "$STEPS"

  verify:
    after: service
    env:
      HEALTHY: ${{ inputs.healthy }}
    run: test "$HEALTHY" = true
    on_failure: alert

  alert:
    env:
      FAILED: ${{ failure.node }}
    run: echo "alert about $FAILED" >> "$STEPS"

  unlock:
    run: echo "unlock" >> "$STEPS"

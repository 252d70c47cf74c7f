# Set up a service in three steps, and undo them, newest first, if one fails. From the repository's root:
#   node dist/cli/index.js run examples/saga/graph.yml
#   node dist/cli/index.js run examples/saga/graph.yml --input healthy=false
name: saga
inputs:
  healthy: { type: boolean, default: true }
checkpoint:
  exclude: [node_modules/.cache, .next/cache] # caches that a resumed run can do without
env:
  LOCK: .build/saga/lock # stands in for a lock that another system holds
  STEPS: .build/saga/steps.txt
finally: [unlock]

nodes:
  # `finally` releases the lock when the run fails, so a resumed run must take it again. Only a setup node does that.
  lock:
    setup: true
    run: mkdir -p .build/saga && touch "$LOCK"

  database:
    after: lock
    side_effects: [database]
    run: test -e "$LOCK" && echo "create database" > "$STEPS"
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
    run: rm -f "$LOCK"

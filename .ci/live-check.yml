# The graph of .github/workflows/live-check.yml. It passes only if a later attempt gets the approved file.
name: live-check
checkpoint:
  files: [.build/live-check/stamp]

nodes:
  prepare:
    setup: true
    run: mkdir -p .build/live-check && touch .build/live-check/prepared

  build:
    after: prepare
    run: |
      node -p 'crypto.randomUUID()' > .build/live-check/stamp
      echo "stamp=$(cat .build/live-check/stamp)" >> "$GITHUB_OUTPUT"
      echo "attempt=$GITHUB_RUN_ATTEMPT" >> "$GITHUB_OUTPUT"

  review:
    after: build
    timeout: 1d
    approval:
      message: This is a check of graphgate itself, and deploys nothing. Approve once the job has ended.
      show: ${{ nodes.build.outputs.stamp }}
      allow_self: true

  verify:
    after: review
    env:
      STAMP: ${{ nodes.build.outputs.stamp }}
      BUILT_IN: ${{ nodes.build.outputs.attempt }}
    run: |
      fail() { echo "::error::$1"; exit 1; }
      ((GITHUB_RUN_ATTEMPT > BUILT_IN)) || fail 'The run never suspended, or build ran again.'
      [[ -e .build/live-check/prepared ]] || fail 'The setup node did not run again.'
      [[ $(cat .build/live-check/stamp) == "$STAMP" ]] || fail 'This is not the file that was approved.'
      echo "Attempt $GITHUB_RUN_ATTEMPT has the file that attempt $BUILT_IN built."

# A release that two people approve. From the repository's root:
#   node dist/cli/index.js run examples/release/graph.yml --suspend
#   node dist/cli/index.js approve review
#   touch .build/release/outage && node dist/cli/index.js resume   # publish fails
#   rm .build/release/outage && node dist/cli/index.js resume      # no new build, approval or draft
name: release
inputs:
  version: { type: string, default: v1.0.0 }
checkpoint:
  files: [.build/release/package.txt] # what the approval is for
  exclude: [node_modules/.cache, .next/cache] # caches that a resumed run can do without

nodes:
  build:
    env:
      VERSION: ${{ inputs.version }}
    run: sh examples/release/package.sh build

  test:
    after: build
    run: sh examples/release/package.sh test

  # On GitHub, two people with write access, other than whoever pushed the tag. Locally, you.
  review:
    after: test
    timeout: 7d
    approval:
      message: Release ${{ inputs.version }}?
      minimum: 2

  draft:
    after: review
    side_effects: [release-notes]
    run: sh examples/release/package.sh draft

  publish:
    after: draft
    side_effects: [registry]
    run: sh examples/release/package.sh publish

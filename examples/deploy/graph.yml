# Build, approve, deploy. From the repository's root:
#   node dist/cli/index.js run examples/deploy/graph.yml --suspend
#   node dist/cli/index.js approve review
#   node dist/cli/index.js resume
name: deploy
checkpoint:
  files: [.build/deploy/site.txt] # what the approval is for
  exclude: [node_modules/.cache, .next/cache] # caches that a resumed run can do without

nodes:
  build:
    run: sh examples/deploy/site.sh build

  review:
    after: build
    timeout: 3d
    approval:
      message: Deploy this build to production?
      show: ${{ nodes.build.outputs.contents }}

  deploy:
    after: review
    side_effects: [production]
    env:
      APPROVER: ${{ nodes.review.outputs.by[0] }}
    run: sh examples/deploy/site.sh deploy

# node dist/cli/index.js run examples/deploy/graph.yml --approve review
name: deploy

nodes:
  build:
    run: |
      mkdir -p .build/deploy
      echo "Built at $(date -u +%FT%TZ)" > .build/deploy/site.txt
      echo "contents=$(cat .build/deploy/site.txt)" >> "$GITHUB_OUTPUT"

  review:
    after: build
    timeout: 1h
    approval:
      message: Deploy this build to production?
      show: ${{ nodes.build.outputs.contents }}
      files: [.build/deploy/site.txt]

  # The copy stands in for a real deployment.
  deploy:
    after: review
    env:
      APPROVER: ${{ nodes.review.outputs.by[0] }}
    run: |
      cp .build/deploy/site.txt .build/deploy/live.txt
      echo "Deployed, as approved by $APPROVER"

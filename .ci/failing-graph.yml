name: failing
nodes:
  leak:
    secrets: [GITHUB_TOKEN]
    run: |
      echo "the token is $GITHUB_TOKEN"
      exit 3
  deploy:
    after: leak
    run: echo deployed

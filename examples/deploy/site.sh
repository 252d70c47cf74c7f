# Stands in for a site's build and deployment. It writes only to .build/deploy.
set -eu
mkdir -p .build/deploy
cd .build/deploy

case $1 in
  build)
    echo "Built at $(date -u +%FT%TZ)" > site.txt
    echo "contents=$(cat site.txt)" >> "$GITHUB_OUTPUT"
    ;;
  deploy)
    cp site.txt live.txt
    echo "Deployed, as approved by $APPROVER"
    ;;
esac

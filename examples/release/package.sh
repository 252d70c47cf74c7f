# Stands in for a package's build and its registry. It writes only to .build/release.
set -eu
mkdir -p .build/release
cd .build/release

case $1 in
  build)
    echo "example $VERSION, build $$" > package.txt
    ;;
  test)
    grep '^example ' package.txt
    ;;
  draft)
    echo "Notes for $(cat package.txt)" | tee -a drafts
    ;;
  publish)
    if [ -e outage ]; then
      echo "The registry is down." >&2
      exit 1
    fi
    tee -a published < package.txt
    ;;
esac

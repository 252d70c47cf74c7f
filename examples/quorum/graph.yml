# Announce a release once two of three mirrors have it. From the repository's root:
#   node dist/cli/index.js run examples/quorum/graph.yml
# The third mirror runs on, and must succeed too. For a quorum that outvotes a failure, see examples/graph-spec.
name: quorum

nodes:
  mirror_east:
    run: echo "The east mirror has the release"
  mirror_west:
    run: echo "The west mirror has the release"
  mirror_far:
    run: sleep 1 && echo "The far mirror has the release"

  announce:
    after: [mirror_east, mirror_west, mirror_far]
    join: { quorum: 2 }
    run: echo "The release is out"

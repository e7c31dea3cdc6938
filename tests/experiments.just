# Run every quick study and each kind of report, and have Chromium check the pages
pages:
    cargo build --quiet --release --package multiplus
    tests/pages/check.sh "${CARGO_TARGET_DIR:-target}/release/multiplus" target/pages

# Run a sweep's shards under GNU parallel, and compare the merge with one run
shards:
    #!/usr/bin/env bash
    set -euo pipefail
    command -v parallel >/dev/null || { echo "error: this needs GNU parallel: apt-get install parallel" >&2; exit 2; }
    cargo build --quiet --release --package multiplus
    export PATH=$(realpath "${CARGO_TARGET_DIR:-target}/release"):$PATH
    rm -rf target/shards && mkdir -p target/shards && cd target/shards
    sweep="multiplus sweep tree-saturation --set traffic.cycles=2000 --vary traffic.load=0.02:0.2:0.02 --seeds 3"
    $sweep --out whole >/dev/null
    parallel --will-cite "$sweep --out shards --jobs 1 --shard {}/7" ::: {1..7}
    multiplus merge shards --out merged >/dev/null
    diff -r whole merged
    echo "ok    7 shards give the bytes of one run"

# Import a real program's trace, and compare its misses with cachegrind's
cachegrind:
    cargo build --quiet --release --package multiplus
    tests/traces/cachegrind.sh "${CARGO_TARGET_DIR:-target}/release/multiplus"

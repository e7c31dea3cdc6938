# `multiplus test` on some short scenarios, whose coverage must be 100%, and on random ones
coverage: command
    #!/usr/bin/env bash
    set -euo pipefail
    target=${CARGO_TARGET_DIR:-target}
    rm -rf "$target/coverage" && mkdir -p "$target/coverage"
    multiplus=$target/debug/multiplus out=$target/coverage
    "$multiplus" show handshakes > "$out/handshakes.toml"
    "$multiplus" test backpressure remote-fetch parity-error timeout dead-memory protocol-deadlock rendezvous crossbar \
        tests/suite/coverage --properties "$out/handshakes.toml" --out "$out" --junit "$out/results.xml" --coverage "$out/all.cov"
    # The suite must have every kind of hardware, or its points would not count.
    if grep '^absent' "$out/all.cov"; then exit 1; fi
    "$multiplus" coverage --require-all "$out/all.cov" > /dev/null
    "$multiplus" test --random 100 --properties "$out/handshakes.toml" --out "$out"

# The slow tests, a long search of each property, and 10 million accesses under faults
soak cases="2000" seed="2": && soak-accesses
    PROPTEST_CASES={{ cases }} PROPTEST_RNG_SEED={{ seed }} \
        cargo test --release --package multiplus-tests --test protocol -- --include-ignored
    MULTIPLUS_MAILBOX_CASES=$(({{ cases }} / 10 + 14)) cargo test --release --package multiplus-tests --test programs mailboxes::

# 10 million accesses with jitter and single-bit faults. Fails if memory grows by a tenth
[private]
soak-accesses:
    cargo build --quiet --release --bin multiplus
    tests/suite/soak/run.sh "${CARGO_TARGET_DIR:-target}/release/multiplus"

# How often the verdict on saturation is wrong, or inconclusive, 10% either side of known limits
saturation seeds="2000" loads="":
    MULTIPLUS_SEEDS={{ quote(seeds) }} MULTIPLUS_LOADS={{ quote(loads) }} cargo test --release --package multiplus-tests \
        --test experiments saturation::error_rates -- --ignored --nocapture

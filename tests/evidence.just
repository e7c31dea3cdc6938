# Merge the functional coverage of some short scenarios. Fails unless it is 100%
coverage:
    #!/usr/bin/env bash
    set -euo pipefail
    cargo build --quiet --bin multiplus
    target=${CARGO_TARGET_DIR:-target}
    rm -rf "$target/coverage" && mkdir -p "$target/coverage"
    for scenario in backpressure remote-fetch parity-error timeout dead-memory protocol-deadlock rendezvous crossbar tests/suite/coverage/*.toml; do
        saved=$target/coverage/$(basename "$scenario" .toml)
        "$target/debug/multiplus" run "$scenario" --check full --coverage "$saved.cov" > "$saved.txt" 2>&1 \
            || { cat "$saved.txt"; exit 1; }
    done
    "$target/debug/multiplus" coverage --require-all "$target"/coverage/*.cov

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

# `just` lists the recipes. `.ci/run` installs the tools that they need.

import 'tests/evidence.just'
import 'tests/experiments.just'
import 'tests/mutants.just'
import 'hdl-traces/compare.just'
import 'hdl-traces/twin.just'
import 'hdl-traces/views.just'

[private]
default:
    @just --list --unsorted

# Format, lints and documentation, all without warnings
check:
    cargo fmt --check
    cargo clippy --workspace --all-targets -- -D warnings
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps

# Package every crate, then install the command from a clone and run the full machine elsewhere
install-check:
    #!/usr/bin/env bash
    set -euo pipefail
    cargo package --workspace --quiet
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cargo install --quiet --locked --git "file://$PWD" --root "$scratch" --target-dir target/install
    cd "$scratch" && bin/multiplus run full-machine --vcd full.vcd

# Speed and memory, alone and against Verilator; SECTIONS such as `alone` or `versus-fabric` pick rows
bench *SECTIONS:
    #!/usr/bin/env bash
    set -euo pipefail
    if [[ -z "{{ SECTIONS }}" || "{{ SECTIONS }}" == *versus* ]]; then
        just peers fabric machine
        PEER_FLAGS=$PWD/tests/bench/links.vlt just peers fabric-trace
    fi
    cargo build --quiet --release --package multiplus
    cargo bench --quiet --profile dev --package multiplus-bench -- "$PWD/target/release/multiplus" "$PWD/target/twin/peers" {{ SECTIONS }}

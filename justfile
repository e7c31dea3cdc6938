# `just` lists the recipes. `.ci/run` installs the tools that they need.

import 'tests/evidence.just'
import 'tests/experiments.just'
import 'tests/mutants.just'
import 'hdl-traces/compare.just'
import 'hdl-traces/twin.just'
import 'hdl-traces/verilog.just'
import 'hdl-traces/views.just'

[private]
default:
    @just --list --unsorted

# The debug command. With a test beside it, its dependencies have the features that `cargo test` has built.
[private]
command:
    cargo build --quiet --workspace --bin multiplus --test golden

# Format, lints and documentation, all without warnings
check:
    cargo fmt --check
    cargo clippy --workspace --all-targets -- -D warnings
    cargo clippy --workspace --test verilog -- -D warnings
    cargo clippy --package multiplus --no-default-features -- -D warnings
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps

# Check every target on the oldest Rust that Cargo.toml allows, which comes from conda-forge
oldest-rust:
    #!/usr/bin/env bash
    set -euo pipefail
    version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/multiplus-rust-$version
    [[ -x $prefix/bin/cargo ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "rust=$version"
    export PATH=$prefix/bin:$PATH RUSTC=$prefix/bin/rustc
    "$RUSTC" --version | grep -F "rustc $version."
    cargo check --locked --workspace --all-targets --target-dir "${CARGO_TARGET_DIR:-target}/oldest"

# Run the commands that README.md and docs/ print, or those of some PAGES; tests/manual/reductions.sh shrinks the slow ones
manual profile="release" *PAGES:
    cargo build --quiet --package multiplus {{ if profile == "release" { "--release" } else { "" } }}
    xvfb-run --auto-servernum tests/manual/run.sh {{ profile }} {{ PAGES }}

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

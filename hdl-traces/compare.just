# Checking a user's RTL: docs/compare.md. These recipes run from the root of the repository.

# Follow the walk-through of docs/compare.md, and compare real dumps from Icarus, Verilator and GHDL
compare-check: command
    @hdl-traces/tb/need.sh iverilog vvp verilator ghdl vcd2fst gzip g++ make
    hdl-traces/examples/check.sh "${CARGO_TARGET_DIR:-target}"

# Renew the simulators' dumps that `cargo test` reads
compare-fixtures: compare-check
    for dump in crates/bench/compare/tests/dumps/*.vcd; do \
        sed '/^\$date/{:a;/\$end/!{N;ba};d}' "${CARGO_TARGET_DIR:-target}/compare/$(basename "$dump")" > "$dump"; \
    done
    for dump in crates/bench/compare/tests/dumps/*.fst; do cp "${CARGO_TARGET_DIR:-target}/compare/$(basename "$dump")" "$dump"; done

# Mutate dumps and map files for ROUNDS rounds, from SEED
compare-fuzz ROUNDS="200000" SEED="1":
    MULTIPLUS_FUZZ_ROUNDS={{ ROUNDS }} MULTIPLUS_FUZZ_SEED={{ SEED }} cargo test --package multiplus-compare fuzz

# Time `multiplus compare` on a dump of 1 GB, made by repeating one of Verilator's
compare-speed MULTIPLUS="target/release/multiplus":
    #!/usr/bin/env bash
    set -euo pipefail
    dump=$(mktemp target/large.XXXXXX.vcd)
    trap 'rm "$dump"' EXIT
    awk 'BEGIN { RS = "\n#" }
        NR == 1 { print; next }
        { time[NR] = $1; body[NR] = substr($0, length($1) + 1) }
        END { for (round = 0; bytes < 1e9; round++) for (step = 2; step <= NR; step++) {
            printf "#%.0f%s\n", round * 1e7 + time[step], body[step]; bytes += length(body[step]) + 13 } }' \
        crates/bench/compare/tests/dumps/verilator-twin.vcd >"$dump"
    wc -c "$dump"
    env time -f '%U s user, %S s system, %e s elapsed, %M KiB at most' \
        {{ MULTIPLUS }} compare "$dump" --block interface --scope twin_tb.ni

# The Verilog twin: docs/twin.md. These recipes run from the root of the repository.

# Lint the twin, in its default shape and at the ends of its parameters' ranges
lint:
    #!/usr/bin/env bash
    set -euo pipefail
    hdl-traces/tb/need.sh verilator
    lint() { "${VERILATOR:-verilator}" --lint-only -Wall -Ihdl-traces/rtl -Ihdl-traces/tb/lint "hdl-traces/rtl/multiplus_$1.v" "${@:2}"; }
    lint switch -GWIDTH=10 -GDEPTH=1
    lint fabric
    lint machine
    lint machine -DMULTIPLUS_FAULTS -GCLUSTERS=3 -GNODES=2 -GIOS=1 -GDEPTH=3 -GSYNC_STAGES=1
    lint machine -GCLUSTERS=1 -GNODES=1 -GIOS=0 -GSYNC_STAGES=8 -GRECEIVE_SLOTS=1

# Synthesise the twin's switch and interface, and count their cells
synth:
    @hdl-traces/tb/need.sh yosys
    hdl-traces/tb/synth.sh target/twin/synth

# Prove the switch's safety properties by induction
prove:
    @hdl-traces/tb/need.sh yosys
    hdl-traces/tb/formal/prove.sh target/twin/prove

# Compare model and twin on small machines; FILTER picks checks by name
cosim *FILTER:
    @hdl-traces/tb/need.sh verilator iverilog vvp g++ make
    cargo build --quiet --workspace --example cosim
    "${CARGO_TARGET_DIR:-target}/debug/examples/cosim" {{ FILTER }}

# Compare model and twin at full size, and check the benchmark's peers
cosim-full *FILTER:
    @hdl-traces/tb/need.sh verilator g++ make
    cargo run --quiet --release --package multiplus-cosim --example cosim -- --full {{ FILTER }}

# Build the benchmark's Verilator peers into target/twin/peers
peers *NAMES="fabric machine fabric-trace machine-trace":
    @hdl-traces/tb/need.sh verilator g++ make
    for name in {{ NAMES }}; do hdl-traces/tb/bench/build.sh target/twin/peers "$name" || exit; done

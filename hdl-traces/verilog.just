# Verifying a user's Verilog, and running it in the machine: docs/verilog.md.

# Legal designs, planted bugs, mutants, the machine and the manual's walk-through; FILTERS pick tests
verilog *FILTERS:
    @hdl-traces/tb/need.sh verilator ghdl g++ make
    cargo test --workspace --test verilog -- {{ FILTERS }} | awk '1; /^test result: ok. [1-9]/ { ran = 1 } END { exit !ran }'

# The builds and the legal designs again, with conda-forge's Verilator
verilog-newest:
    #!/usr/bin/env bash
    set -euo pipefail
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/multiplus-verilator
    [[ -x $prefix/bin/verilator ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge verilator
    export VERILATOR=$prefix/bin/verilator
    "$VERILATOR" --version
    just verilog building:: the_twin_is_cycle_exact switches_of_other_builds a_bug_is_laid a_loop_through

# About one in SHARE of the twin's mutants, with what came of each; harmless.txt covers the default share
verilog-mutants SHARE="4":
    MULTIPLUS_MUTANTS={{ SHARE }} just verilog mutants --nocapture

# The property engine against the assertions of conda-forge's Verilator, on the twin's switch
assertions:
    #!/usr/bin/env bash
    set -euo pipefail
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/multiplus-verilator
    [[ -x $prefix/bin/verilator ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge verilator
    # Its makefiles name the compiler that comes with it.
    export VERILATOR=$prefix/bin/verilator PATH=$PATH:$prefix/bin
    cargo test --workspace --test property -- --ignored --exact verilator::each_assertion_first_fails_in_the_cycle_in_which_verilator_says \
        | awk '1; /^test result: ok. 1 passed/ { ran = 1 } END { exit !ran }'

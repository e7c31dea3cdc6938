#!/usr/bin/env bash
# Synthesises the switch and the interface to generic gates, refuses any latch, and prints the cell counts.
# Usage: synth.sh WORK_FOLDER
set -euo pipefail
work=$1 rtl=$(dirname "$0")/../rtl
mkdir -p "$work"

# synthesise MODULE MEMORIES: with `keep` the RAMs stay whole, and with `map` they become flip-flops.
synthesise() {
    local map="memory_map -rom-only"
    if [[ $2 == map ]]; then map=memory_map; fi
    "${YOSYS:-yosys}" -q -l "$work/$1.log" -p "
        read_verilog -defer -I$rtl $(echo "$rtl"/*.v)
        hierarchy -check -top multiplus_$1; proc; select -assert-none t:*latch*
        synth -flatten -top multiplus_$1 -run coarse:fine; $map
        opt -full; techmap; opt -fast; abc; opt_clean; check -assert
        tee -q -o $work/$1.cells select -count t:*
        tee -q -a $work/$1.cells select -count t:*DFF*
        tee -q -a $work/$1.cells select -count t:\$mem*"
    # shellcheck disable=SC2046
    printf '%s: %d cells, of which %d flip-flops and %d RAMs; no latch\n' "$1" $(grep -o '^[0-9]*' "$work/$1.cells")
}

synthesise switch map
synthesise interface keep

#!/usr/bin/env bash
# Proves the switch's properties by induction, and then shows that the proof fails for planted bugs.
# Usage: prove.sh WORK_FOLDER
set -euo pipefail
work=$1 formal=$(dirname "$0")
rtl=$formal/../../rtl
mkdir -p "$work/planted"

# check RTL_FOLDER DEPTH SAT_OPTIONS
check() {
    "${YOSYS:-yosys}" -p "
        read_verilog -formal -I$1 -I$formal $1/multiplus_fifo.v $1/multiplus_switch_output.v $1/multiplus_switch.v
        chparam -set DEPTH $2 multiplus_switch
        prep -flatten -top multiplus_switch; async2sync; memory_map; opt -keepdc; dffunmap
        sat -prove-asserts -set-assumes $3" >"$work/yosys.log"
}

for depth in 1 2 5 16; do
    check "$rtl" $depth "-tempinduct -maxsteps 3"
    grep -q 'Induction step proven: SUCCESS' "$work/yosys.log" ||
        { echo "FAIL  depth $depth: see $work/yosys.log"; exit 1; }
    echo "ok    depth $depth: proved by induction"
done

# A bug must give a counter-example that starts from reset, not merely a failed induction.
# refute NAME MODULE RIGHT WRONG
refute() {
    local source file=$work/planted/multiplus_$2.v
    cp "$rtl"/* "$work/planted"
    source=$(<"$file")
    [[ $source == *"$3"* ]] || { echo "FAIL  $1: $file lacks \`$3\`"; exit 1; }
    echo "${source/"$3"/"$4"}" >"$file"
    check "$work/planted" 2 "-tempinduct-baseonly -maxsteps 12"
    grep -q 'model found for base case: FAIL' "$work/yosys.log" || { echo "FAIL  $1: not refuted"; exit 1; }
    echo "ok    planted bug, $1: refuted"
}

refute "a full FIFO takes a packet" switch_output ' && !full;' ';'
refute "the output is freed a packet early" switch_output 'remaining == 1' 'remaining == 2'
refute "input 0 always wins" switch_output '{prefer, !prefer}' "2'b01"
refute "parity is recomputed" switch_output 'packet[WIDTH] ^ packet[0] ^ owner' '~^{owner, packet[WIDTH-1:1]}'
refute "an owner asks again" switch ' & ~(owns_0 | owns_1)' ''
refute "the FIFO shows its newest packet" fifo 'entries[head] &' 'entries[tail] &'

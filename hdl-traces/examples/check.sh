#!/usr/bin/env bash
# Runs each command in the console blocks of docs/compare.md, and demands the output shown there.
# Then gives `multiplus compare` the twin's fabric and interface, vectors of every shape, each format,
# and dumps that deserve no verdict.  Usage: check.sh TARGET_FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
target=$(cd "$1" && pwd)
PATH=$target/debug:$PATH
rtl=$root/hdl-traces/rtl
# Verilator's C++ runs for a millisecond, so optimising it only costs time.
export MAKEFLAGS="OPT_FAST=-O0 OPT_GLOBAL=-O0"

mkdir -p "$target/compare"
cd "$target/compare"
rm -f ./*.vcd ./*.fst ./*.gz ./*.cf
# Links keep the sources' dates, so Verilator does not rebuild.
ln -sf "$root"/hdl-traces/examples/*.{v,sv,vhd} .

# The command `compare ARGS...` must exit with STATUS, and print a line that matches PATTERN.
expect() {
    local status=0 output
    output=$(multiplus compare "${@:3}" 2>&1) || status=$?
    if [[ $status != "$1" ]] || ! grep -q "$2" <<<"$output"; then
        printf 'error: compare %s: exit %s, expected %s and "%s"\n%s\n' "${*:3}" "$status" "$1" "$2" "$output" >&2
        exit 1
    fi
}

sed -n '/^```console/,/^```$/{/^```/!p}' "$root/docs/compare.md" >expected.txt
sed -n 's/^\$ //p' expected.txt >commands.txt
while IFS= read -r command; do
    echo "\$ $command"
    (set +eo pipefail; eval "$command") </dev/null 2>&1 || echo "[exit $?]"
done <commands.txt >actual.txt
# Line numbers vary with the simulator's version.
unnumbered() { sed 's/(line [0-9]* of/(line N of/' "$1"; }
diff -u <(unnumbered expected.txt) <(unnumbered actual.txt)

# The walk-through's last dump is of the mended switch. The one with the bug is dumped again, to keep.
mv dump.vcd icarus-switch.vcd
mv vhdl.vcd ghdl-switch-bug.vcd
obj_dir/Vtb >/dev/null
mv dump.vcd verilator-switch-bug.vcd
expect 0 '^MATCH:' icarus-switch.vcd --block switch --scope tb.dut
expect 1 '^MISMATCH in cycle 46' ghdl-switch-bug.vcd --block switch --scope tb.dut
expect 1 '^MISMATCH in cycle 46' verilator-switch-bug.vcd --block switch --scope tb.dut

iverilog -g2012 -I "$rtl" -y "$rtl" -o twin twin_tb.v source.v
vvp twin >/dev/null
mv dump.vcd icarus-twin.vcd
verilator --binary --trace --trace-depth 2 --timescale 1ns/1ps -Wno-lint --Mdir twin_dir -y "$rtl" \
    twin_tb.v source.v >twin.log
twin_dir/Vtwin_tb >/dev/null
mv dump.vcd verilator-twin.vcd
for dump in icarus-twin.vcd verilator-twin.vcd; do
    expect 0 '^MATCH:' $dump --block fabric --scope twin_tb.fabric --fifo-depth 2
    expect 1 '^MISMATCH' $dump --block fabric --scope twin_tb.fabric --fifo-depth 3
    expect 0 '^MATCH:' $dump --block interface --scope twin_tb.ni --clusters 2
    expect 1 '^MISMATCH' $dump --block interface --scope twin_tb.ni --clusters 2 --timeout 71
done
expect 0 '^MATCH:' verilator-twin.vcd --block fabric --scope twin_tb --fifo-depth 2 # its unpacked arrays

# As `expect`, for a VCD as it is, in gzip, and as each kind of FST.
expect_in_all_formats() {
    expect "$@"
    gzip -c "$3" >converted.gz
    expect "$1" "$2" - "${@:4}" <converted.gz
    # vcd2fst drops VHDL's weak levels from single wires.
    sed 's/^H/1/; s/^L/0/' "$3" >strong.vcd
    for packing in --fourpack --fastpack --zlibpack --compress; do
        vcd2fst $packing strong.vcd converted.fst >/dev/null
        expect "$1" "$2" converted.fst "${@:4}"
    done
}
expect_in_all_formats 0 '^MATCH:' verilator-twin.vcd --block fabric --scope twin_tb --fifo-depth 2
expect_in_all_formats 0 '^MATCH:' icarus-twin.vcd --block interface --scope twin_tb.ni --clusters 2

right='^MATCH: 120 cycles, 59 packets in, 59 out'
wrong='^MISMATCH in cycle 46, which ends at 1940 ns'
ghdl --elab-run --std=08 tb --fst=ghdl-switch-bug.fst
for scope in tb tb.dut; do
    expect_in_all_formats 1 "$wrong" ghdl-switch-bug.vcd --block switch --scope $scope
done
# GHDL's FST has the top entity's signals outside any scope.
expect 1 "$wrong" ghdl-switch-bug.fst --block switch

iverilog -g2012 -o shapes_wrong shapes_tb.sv source.v my_switch.v
iverilog -g2012 -o shapes shapes_tb.sv source.v mended.v
vvp shapes_wrong >/dev/null && mv shapes.dump icarus-shapes-bug.vcd
vvp shapes >/dev/null && mv shapes.dump icarus-shapes.vcd
vvp shapes -fst >/dev/null && mv shapes.dump icarus-shapes.fst
for format in vcd fst; do
    trace=--trace-$format
    verilator --binary ${trace%-vcd} -Wno-lint --Mdir shapes_$format shapes_tb.sv source.v mended.v >shapes.log
    shapes_$format/Vshapes_tb >/dev/null
    mv shapes.dump verilator-shapes.$format
done
for scope in falling rising packed_falling packed_rising arrays bits; do
    expect_in_all_formats 0 "$right" verilator-shapes.vcd --block switch --scope $scope
    expect 0 "$right" verilator-shapes.fst --block switch --scope $scope
    [[ $scope != arrays && $scope != bits ]] || continue
    expect 0 "$right" icarus-shapes.vcd --block switch --scope $scope
    expect 0 "$right" icarus-shapes.fst --block switch --scope $scope
    expect_in_all_formats 1 "$wrong" icarus-shapes-bug.vcd --block switch --scope $scope
done

# The mended switch, dumped by Icarus with the ARGUMENTS... after PATTERN, must get no verdict.
expect_no_verdict() {
    vvp shapes "${@:2}" >/dev/null
    expect 2 "$1" shapes.dump --block switch --scope dut
}
expect_no_verdict 'says that it was cut' +limit=20000
for format in -vcd -fst; do
    expect_no_verdict 'may begin in mid-traffic' $format +from=1000
    expect_no_verdict 'ends in the middle of a message' $format +until=1000
    expect_no_verdict 'hides the inputs from 1010 ns' $format +off=1010
done
mv shapes.dump icarus-gap.fst
echo "compare: $(wc -l <commands.txt) commands of the walk-through, and dumps from Icarus, Verilator and GHDL, are as expected"

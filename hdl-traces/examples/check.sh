#!/usr/bin/env bash
# Runs each command in the console blocks of docs/compare.md, and demands the output shown there.
# Then gives the twin's fabric and interface to `multiplus compare`.  Usage: check.sh TARGET_FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
target=$(cd "$1" && pwd)
PATH=$target/debug:$PATH
rtl=$root/hdl-traces/rtl
# Verilator's C++ runs for a millisecond, so optimising it only costs time.
export MAKEFLAGS="OPT_FAST=-O0 OPT_GLOBAL=-O0"

mkdir -p "$target/compare"
cd "$target/compare"
rm -f ./*.vcd ./*.cf
# Links keep the sources' dates, so Verilator does not rebuild.
ln -sf "$root"/hdl-traces/examples/*.{v,vhd} .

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
echo "compare: $(wc -l <commands.txt) commands of the walk-through, and dumps from Icarus, Verilator and GHDL, are as expected"

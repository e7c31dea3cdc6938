#!/usr/bin/env bash
# Builds the co-simulation testbench with Verilator.  Usage: verilate.sh PROGRAM RTL_FOLDER -DMACRO=VALUE...
set -euo pipefail
program=$1 rtl=$(realpath "$2")
shift 2
tb=$(realpath "$(dirname "$0")/..")
verilator=${VERILATOR:-verilator}
objects=$(realpath -m "$program.objects")
runtime=$(dirname "$program")/runtime-$("$verilator" --version | cksum | cut -d' ' -f1)
rm -rf "$objects"
mkdir -p "$objects" "$runtime"

# A flat build grows with the machine, by 16,000 lines of C++ a cluster.
large=() optimise=-O0
if [[ $* =~ -DSTAGES=([0-9]+) ]] && ((BASH_REMATCH[1] > 3)); then
    large=("$tb/cosim/large.vlt") optimise=-Og
    if [[ $* == *-DCLUSTERS=* ]]; then large+=(--hierarchical); fi
fi

"$verilator" --cc --exe --prefix Vtwin --Mdir "$objects" --top-module cosim -Wno-lint -Wno-fatal "$@" "${large[@]}" \
    --trace --no-trace-params --trace-max-array 1 --output-split 100000 --output-split-cfuncs 2000 \
    -CFLAGS -DVL_USER_FINISH -I"$tb/sparse" -I"$tb/cosim" -I"$rtl" \
    "$tb/cosim/cosim.v" "$tb/cosim/main.cpp" "$tb/sparse/storage.cpp"

# Verilator's own library is the same in every build, and takes longer to compile than a small twin.
find "$runtime" -name '*.o' -exec cp {} "$objects" \;
make -s -C "$objects" -f Vtwin.mk -j"${JOBS:-1}" CXX="${CXX:-g++}" LINK="${CXX:-g++}" AR=ar \
    OPT_FAST=$optimise OPT_SLOW=-O0 OPT_GLOBAL=-O2
cp "$objects"/verilated*.o "$runtime"
mv "$objects/Vtwin" "$program"
rm -r "$objects"

#!/usr/bin/env bash
# Builds the co-simulation testbench with Verilator.  Usage: verilate.sh PROGRAM RTL_FOLDER -DMACRO=VALUE...
set -euo pipefail
program=$1 rtl=$(realpath "$2")
shift 2
macros=("$@")
declare -A shape
for macro; do [[ $macro =~ -D(.*)=(.*) ]] && shape[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}; done

tb=$(realpath "$(dirname "$0")/..")
verilator=${VERILATOR:-verilator} cxx=${CXX:-g++}
objects=$(realpath -m "$program.objects")
runtime=$(dirname "$program")/runtime-$({ "$verilator" --version; "$cxx" --version; cat "$0"; } | cksum | cut -d' ' -f1)
rm -rf "$objects"
mkdir -p "$objects" "$runtime"

# verilate PREFIX MAKE_TARGET OPTIMISATION ARGUMENT...
verilate() {
    "$verilator" --cc --prefix "$1" --Mdir "$objects" -Wno-lint "${macros[@]}" "${@:4}" \
        --trace --no-trace-params --trace-max-array 1 --output-split 100000 --output-split-cfuncs 5000 \
        -CFLAGS "-std=c++17 -DVL_USER_FINISH -I$tb/shared" -I"$tb/shared" -I"$tb/cosim" -I"$rtl"
    # Verilator's own library is the same in every build, and takes longer to compile than a small twin.
    find "$runtime" -name '*.o' -exec cp {} "$objects" \;
    make -s -C "$objects" -f "$1.mk" -j"${JOBS:-1}" CXX="$cxx" LINK="$cxx" AR=ar \
        OPT_FAST="$3" OPT_SLOW=-O0 OPT_GLOBAL=-O2 "$2"
}

sources=("$tb/cosim/finish.cpp" "$tb/shared/storage.cpp")
if [[ -v shape[CLUSTERS] ]] && ((shape[STAGES] >= 3)); then
    parameters=()
    for name in CLUSTERS NODES IOS SYNC_STAGES RECEIVE_SLOTS; do parameters+=("-G$name=${shape[$name]}"); done
    verilate Vfabric Vfabric__ALL.a -O0 --l2-name fabric -GPORTS=$((1 << shape[STAGES])) -GDEPTH="${shape[DEPTH]}" \
        "$tb/shared/switch.vlt" "$rtl/multiplus_fabric.v"
    verilate Vcluster Vcluster -Og --l2-name unit "${parameters[@]}" -CFLAGS "${macros[*]}" \
        --exe "$rtl/multiplus_cluster.v" "$tb/cosim/large.cpp" "${sources[@]}" "$objects/Vfabric__ALL.a"
    mv "$objects/Vcluster" "$program"
else
    verilate Vtwin Vtwin -O0 --exe "$tb/shared/switch.vlt" "$tb/cosim/cosim.v" "$tb/cosim/main.cpp" "${sources[@]}"
    mv "$objects/Vtwin" "$program"
fi
cp "$objects"/verilated*.o "$runtime"
rm -r "$objects"

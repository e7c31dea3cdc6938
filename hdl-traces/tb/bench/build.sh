#!/usr/bin/env bash
# Builds one benchmark peer, unless it is up to date.  Usage: build.sh FOLDER fabric|machine|fabric-trace|machine-trace
# VERILATOR, CXX, PEER_FLAGS (for Verilator), PEER_OPT (for the compiler) and JOBS change how.
set -euo pipefail
folder=$(realpath -m "$1") name=$2
bench=$(realpath "$(dirname "$0")")
rtl=$bench/../../rtl shared=$bench/../shared
verilator=${VERILATOR:-verilator} cxx=${CXX:-g++} optimise=${PEER_OPT:--O2 -march=native}
read -ra flags <<<"${PEER_FLAGS:-}"
if [[ $name == *-trace ]]; then flags+=(--trace --no-trace-params --trace-max-array 16); fi

objects=$folder/$name.objects
tools="$("$verilator" --version) $("$cxx" --version) ${flags[*]} $optimise"
key=$({ echo "$tools"; cat "$rtl"/* "$shared"/* "$bench"/*; } | cksum)
if [[ -x $folder/$name && $(cat "$folder/$name.key" 2>/dev/null) == "$key" ]]; then exit; fi
echo "building $folder/$name" >&2
rm -rf "$objects"
mkdir -p "$objects"

# verilate PREFIX MAKE_TARGET ARGUMENT...
verilate() {
    local prefix=$1 target=$2
    shift 2
    "$verilator" --cc --prefix "$prefix" --Mdir "$objects" -O3 --x-assign fast --x-initial fast --noassert \
        -Wno-lint -CFLAGS "-std=c++17 -I$shared" --output-split 1000000 --output-split-cfuncs 0 "${flags[@]}" \
        -I"$shared" -I"$bench" -I"$rtl" "$@"
    make -s -C "$objects" -f "$prefix.mk" -j"${JOBS:-1}" CXX="$cxx" LINK="$cxx" AR=ar \
        OPT_FAST="$optimise" OPT_GLOBAL="$optimise" OPT_SLOW=-O0 "$target" >/dev/null
}

case $name in
fabric | fabric-trace)
    verilate Vfabric Vfabric --exe "$shared/switch.vlt" "$bench"/{fabric_peer.v,fabric.cpp}
    mv "$objects/Vfabric" "$folder/$name"
    ;;
machine | machine-trace)
    verilate Vfabric Vfabric__ALL.a -GPORTS=128 "$shared/switch.vlt" "$rtl/multiplus_fabric.v"
    verilate Vcluster Vcluster --exe "$bench"/{cluster_peer.v,machine.cpp} \
        "$shared/storage.cpp" "$objects/Vfabric__ALL.a"
    mv "$objects/Vcluster" "$folder/$name"
    ;;
*)
    echo "error: there is no peer called $name" >&2
    exit 2
    ;;
esac
echo "$key" >"$folder/$name.key"

#!/usr/bin/env bash
# Builds one benchmark peer, unless it is up to date.  Usage: build.sh FOLDER fabric|machine|fabric-trace|machine-trace
# VERILATOR, CXX, PEER_FLAGS (for Verilator), PEER_OPT (for the compiler) and JOBS change how.
# PEER_PROFILE=no leaves out profile-guided optimisation.
set -euo pipefail
folder=$(realpath -m "$1") name=$2
bench=$(realpath "$(dirname "$0")")
rtl=$bench/../../rtl shared=$bench/../shared
verilator=${VERILATOR:-verilator} cxx=${CXX:-g++} optimise=${PEER_OPT:--O2 -march=native}
read -ra flags <<<"${PEER_FLAGS:-}"
if [[ $name == *-trace ]]; then flags+=(--trace --no-trace-params --trace-max-array 16); fi

objects=$folder/$name.objects
tools="$("$verilator" --version) $("$cxx" --version) ${flags[*]} $optimise ${PEER_PROFILE:-yes}"
key=$({ echo "$tools"; cat "$rtl"/* "$shared"/* "$bench"/*; } | cksum)
if [[ -x $folder/$name && $(cat "$folder/$name.key" 2>/dev/null) == "$key" ]]; then exit; fi
echo "building $folder/$name" >&2
rm -rf "$objects" "$objects.profile"

# verilate PREFIX MAKE_TARGET ARGUMENT...
verilate() {
    local prefix=$1 target=$2
    shift 2
    "$verilator" --cc --prefix "$prefix" --Mdir "$objects" -O3 --x-assign fast --x-initial fast --noassert \
        -Wno-lint -CFLAGS "-std=c++17 -I$shared" --output-split 1000000 --output-split-cfuncs 0 "${flags[@]}" \
        -I"$shared" -I"$bench" -I"$rtl" "$@"
    make -s -C "$objects" -f "$prefix.mk" -j"${JOBS:-1}" CXX="$cxx" LINK="$cxx $profile" AR=ar \
        OPT_FAST="$optimise $profile" OPT_GLOBAL="$optimise $profile" OPT_SLOW=-O0 "$target" >/dev/null
}

build() {
    profile=$1
    rm -rf "$objects"
    mkdir -p "$objects"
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
}

# Work like the benchmark's, for the compiler to learn the branches from.
training() {
    if [[ $name == fabric* ]]; then
        echo at,from,to,packets
        for ((i = 0; i < 12000; i++)); do echo "$((RANDOM % 5000)),$((RANDOM % 128)),$((RANDOM % 128)),12"; done
    else
        echo master,op,address,size,data
        for ((i = 0; i < 3072; i++)); do
            local size=$((1 << RANDOM % 8)) ops=(read read write write fetch)
            printf '%d,%s,%#x,%d,%0*d\n' $((i % 1024)) "${ops[RANDOM % 5]}" $((RANDOM % 1024 << 26)) $size $((2 * size)) 1
        done
    fi
}

if [[ ${PEER_PROFILE:-yes} == yes ]]; then
    build "-fprofile-generate=$objects.profile"
    (RANDOM=1 && training) >"$objects/training.csv"
    dump=()
    if [[ $name == *-trace ]]; then dump=(/dev/null); fi
    "$folder/$name" "$objects/training.csv" "${dump[@]}" >/dev/null
    build "-fprofile-use=$objects.profile -fprofile-partial-training -Wno-missing-profile"
else
    build ""
fi
echo "$key" >"$folder/$name.key"

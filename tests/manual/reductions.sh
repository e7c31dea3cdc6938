#!/usr/bin/env bash
# Every way in which `just manual` departs from the printed commands. It is linked under the name of each program
# that it stands before, and is given ROOT, PROFILE, BINARY and REAL_PATH.
set -euo pipefail
real() { PATH=$REAL_PATH "$@"; }
refuse() { echo "error: $*" >&2; exit 1; }

# A study takes its quick form, and a sweep one seed.
multiplus() {
    local words=("$@") place
    if [[ ${1-} == study && $* == *--out* && $* != *--quick* ]]; then words+=(--quick); fi
    for place in "${!words[@]}"; do
        if [[ ${words[place]} == --seeds ]]; then words[place + 1]=1; fi
    done
    exec "$BINARY" "${words[@]}"
}

# Tests are listed, not run, since CI runs them anyway; there must be some. Only the command is built.
cargo() {
    local word words=() here=$PWD
    for word in "${@:2}"; do [[ $word == --release && $PROFILE == debug ]] || words+=("$word"); done
    [[ $1 == run ]] || cd "$ROOT"
    case $1 in
    run) real command cargo run --manifest-path "$ROOT/Cargo.toml" "${words[@]}" ;;
    build) real command cargo build --package multiplus "${words[@]}" ;;
    install)
        [[ $PROFILE == release ]] || words+=(--debug)
        real command cargo install --root "$here/installed" "${words[@]}"
        ;;
    test)
        # One crate alone would have its dependencies built again, with other features. Its test has its name.
        [[ ${words[0]} != -p ]] || words=(--workspace --test "${words[1]#multiplus-}" "${words[@]:2}")
        [[ " $* " == *" -- "* ]] || words+=(--)
        real command cargo test "${words[@]}" --list | grep -c ': test$' || refuse "it selects no test"
        ;;
    *) real command cargo "$@" ;;
    esac
}

# A recipe must exist and take its arguments. CI runs the quick ones itself, and the others take up to hours.
just() {
    real command just --justfile "$ROOT/justfile" --dry-run "$@"
    # Verilator takes minutes over the peers, so each one asked for is a program that does nothing.
    [[ $1 == peers ]] || return 0
    mkdir -p target/twin/peers
    for peer in "${@:2}"; do ln -sf "$(type -P true)" "target/twin/peers/$peer"; done
}

# GTKWave loads its files, must show some signal, and is closed.
gtkwave() {
    echo 'puts "ROWS [gtkwave::getTotalNumTraces]"; gtkwave::/File/Quit' >quit.tcl
    real command gtkwave --script quit.tcl "$@" | grep '^ROWS [1-9]' || refuse "GTKWave shows no signal"
}

# Slurm is imitated: a job runs at once, with an array's tasks in turn, and its id comes with a cluster's name.
sbatch() {
    local word script=${*: -1} tasks=1
    [[ -f $script ]] && set -- $(sed -n 's/^#SBATCH //p' "$script") "$@"
    for word; do
        case $word in
        --array=*) tasks=${word#*=} ;;
        --dependency=*) [[ $word == --dependency=after*:42 ]] || refuse "no such job: $word" ;;
        esac
    done
    for task in $(seq "${tasks%-*}" "${tasks#*-}"); do
        export SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=2
        if [[ -f $script ]]; then bash -e "$script"; else sh -ec "$script"; fi >&2
    done
    echo "42;cluster"
}

case $0 in
# The soak takes minutes, so its scenario is only opened.
*/soak/run.sh) [[ -x $ROOT/tests/suite/soak/run.sh ]] && "$1" signals "$ROOT/tests/suite/soak/accesses.toml" clk ;;
*) "$(basename "$0")" "$@" ;;
esac

#!/usr/bin/env bash
# Usage: check-views.sh MULTIPLUS, with a display. GTKWave drops unknown names silently, and has its own ideas
# of an FST's times and states. So it loads each view, and check-view.tcl asks it what it shows.
set -euo pipefail
here=$(dirname "$(realpath "$0")") multiplus=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() { echo "error: $*" >&2; exit 1; }
run() { "$multiplus" "$@" >out 2>err || { cat out err >&2; fail "multiplus $*"; }; }

# ask FOLDER VIEW TRUTH [MARKER]: opens a view as a user would, by its name alone, and prints the verdict.
ask() {
    (cd "$1" && VIEW=$2 TRUTH=$3 MARKER=${4:--1} timeout 120 gtkwave --script "$here/check-view.tcl" "$2") \
        </dev/null >log 2>&1 || true
    grep '^VIEW ' log || cat log
}
check() {
    local verdict
    verdict=$(ask "$@")
    [[ $verdict == "VIEW OK"* ]] || fail "$verdict"
    echo "${verdict//$scratch\//}"
}

for view in "$here"/golden/*.gtkw; do
    check "$here/golden" "$(basename "$view")" "${view%.gtkw}.vcd"
done

# both NAME MARKER ARGUMENTS...: a command's VCD and FST show the same, from wherever they are opened.
both() {
    run "${@:3}" --vcd "$1.vcd" --fst "$1.fst"
    check / "$scratch/$1.gtkw" "$scratch/$1.vcd" "$2"
    check / "$scratch/$1.fst.gtkw" "$scratch/$1.vcd" "$2"
}
both "full machine" -1 run full-machine
(($(wc -c <"full machine.vcd") < 50000000)) || fail "the default selection is over 50 MB"
both dma -1 run dma --from 50 --to 300
# A story that begins late, far from the end of the run and then near it.
for rest in 5000 0; do
    echo "fabric.ports = 8
          fabric.messages = [{ at = 900, from = 1, to = 2, packets = 12 }, { at = $((900 + rest)), from = 3, to = 4, packets = 4 }]" >late.toml
    run run late.toml --vcd story.vcd
    SUBJECT=$((905 * 40)) check . story.gtkw story.vcd
done
run run dma --from 50 --to 300 --vcd strict.vcd --strict-vcd
check . strict.gtkw dma.vcd
both fast -1 run fast-network --from 7
both crossbar -1 run crossbar
both explained -1 explain tree-saturation --set traffic.cycles=2000 --slowest
# marker ARGUMENTS...: the time at which the summary puts a run's violation.
marker() { run "$@" && echo $((40 * $(sed -n 's/^no-late-reply at cycle \([0-9]*\) .*/\1/p' out))); }
long=(run epoch-alias --set interface.timeout=3000 --set fault.0.until=8500)
both long "$(marker "${long[@]}")" "${long[@]}" --from 1000
violation=$(marker run epoch-alias)
both violation $violation run epoch-alias
both triggered $violation run epoch-alias --trigger violation --before 100
both late $violation run epoch-alias --from 556
grep -qx "#$((556 * 40))" <(grep -m1 '^#' late.vcd) || fail "late.vcd does not begin with cycle 556"
run run epoch-alias --from 556 --vcd packed.vcd.gz --fst unnamed
check . packed.gtkw late.vcd $violation
check . unnamed.gtkw late.vcd $violation

# A view that GTKWave has saved is the user's, though nothing in it was changed.
echo 'gtkwave::/File/Write_Save_File; gtkwave::/File/Quit' >save.tcl
cp packed.gtkw ours
timeout 60 gtkwave --script save.tcl packed.vcd.gz packed.gtkw </dev/null >log 2>&1
cp packed.gtkw theirs
! cmp -s ours theirs || fail "GTKWave did not save the view"
run run epoch-alias --from 556 --vcd packed.vcd.gz
cmp packed.gtkw theirs || fail "a view that GTKWave saved was replaced"
check . packed.new.gtkw late.vcd $violation

# The check itself must be able to fail. catches COMPLAINT EDIT: it must, after that edit of an FST and its view.
catches() {
    rm -rf planted*
    run run epoch-alias --from 556 --fst planted.fst
    cp late.vcd planted.vcd
    eval "$2"
    [[ $(ask . planted.gtkw planted.vcd $violation) == "VIEW BAD"*"$1"* ]] || fail "not caught: $2: $(cat log)"
    echo "caught: $1"
}
# poke PLACE BYTE: changes the FST's header, in which bytes 9 to 16 are the first time and 322 to 329 the offset.
poke() { printf "$2" | dd of=planted.fst bs=1 seek="$1" conv=notrunc status=none; }
catches "no signal" "sed -i 's/\.address_strobe$/.misspelt/' planted.gtkw"
catches "the time offset" "poke 328 '\1'"
catches "the first time" "poke 15 '\0'"
catches "the marker" "sed -i 's/ $violation / $((violation - 40)) /' planted.gtkw"
catches "leaves out $violation" "sed -i 's/^\*[^ ]*/*-4/' planted.gtkw"
catches "is 0, not IDLE" "sed -i /IDLE/d planted.filters/*"
catches "is 1, not 0" "sed -i 's/^1!$/0!/' planted.vcd"

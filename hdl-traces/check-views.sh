#!/usr/bin/env bash
# Usage: check-views.sh MULTIPLUS, with a display. GTKWave drops unknown names silently, so each
# view is loaded, and check-view.tcl compares what GTKWave shows with what the view asks for.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Opens a view as a user would: by its name alone, from the given folder.
loads() {
    (cd "$1" && VIEW=$2 timeout 60 gtkwave --script "$here/check-view.tcl" "$2" < /dev/null) > "$scratch/log" 2>&1 || true
    grep '^VIEW OK' "$scratch/log"
}
check() {
    loads "$@" || { echo "GTKWave does not show all of $2:"; cat "$scratch/log"; exit 1; } >&2
}

for view in "$here"/golden/*.gtkw; do
    check "$here/golden" "$(basename "$view")"
done

"$1" run full-machine --vcd "$scratch/full machine.vcd" > /dev/null
check / "$scratch/full machine.gtkw"
(($(wc -c < "$scratch/full machine.vcd") < 50000000)) || { echo "The default selection is over 50 MB" >&2; exit 1; }
"$1" run dma --fst "$scratch/an fst.fst" --from 50 > /dev/null
check / "$scratch/an fst.gtkw"

# The check itself must be able to fail.
sed 's/\.address_strobe$/.misspelt/' "$scratch/an fst.gtkw" > "$scratch/broken.gtkw"
if loads / "$scratch/broken.gtkw" || ! grep -q '^VIEW BAD' "$scratch/log"; then
    echo "A view with a misspelt signal was not caught" >&2
    exit 1
fi

#!/usr/bin/env bash
# Writes each kind of report, and has Chromium check its layout.  Usage: check.sh MULTIPLUS FOLDER
set -euo pipefail
multiplus=$(realpath "$1") script=$(realpath "$(dirname "$0")/check.js") chromium=${CHROMIUM:-chromium}
command -v "$chromium" >/dev/null || { echo "error: this needs Chromium: apt-get install chromium" >&2; exit 2; }
rm -rf "$2" && mkdir -p "$2" && cd "$2"

for ports in 8 128 1024; do
    "$multiplus" run tree-saturation --set fabric.ports=$ports --set traffic.cycles=2000 --report "ports-$ports.html"
done >log 2>&1
{
    "$multiplus" run full-machine --set traffic.accesses=2 --latency-by source --report machine.html
    "$multiplus" sweep tree-saturation --set traffic.cycles=2000 --vary traffic.load=0.02:0.2:0.03 \
        --vary fabric.fifo_depth=4,16 --seeds 3 --out loads
    "$multiplus" sweep full-machine --set machine.clusters=2 --set traffic.cycles=20000 --vary traffic.load=0.0001:0.0009:0.0002 \
        --aggregate --precision 20% --max-seeds 8 --x accepted --y queueing_mean --y-scale log --out parts
    "$multiplus" sweep remote-read --vary bus.jitter=false,true --out choices
    "$multiplus" merge "$(dirname "$script")/../../crates/multiplus/tests/command/stored/sweep-1" --out format-1
    for study in $("$multiplus" study | cut -d' ' -f1); do "$multiplus" study "$study" --quick --out "$study"; done
} >>log 2>&1 || { tail -n 30 log; exit 1; }

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$PWD/profile")
# Chromium refuses to start its sandbox as root.
((EUID != 0)) || flags+=(--no-sandbox)

# faults PAGE WIDTH: prints what check.js finds.
faults() {
    { cat "$1"; echo '<script>'; cat "$script"; echo '</script>'; } >checked.htm
    "$chromium" "${flags[@]}" --window-size="$2,900" --dump-dom "file://$PWD/checked.htm" 2>/dev/null >dom.txt
    grep -o '<body data-faults="[^"]*"' dom.txt | cut -d'"' -f2 || echo "the check did not run"
}

sed 's/font-size="12"/font-size="70"/' ports-8.html >planted.htm
[[ $(faults planted.htm 1300) == *covers* ]] || { echo "FAIL  overlapping labels pass the check"; exit 1; }
status=0
for page in *.html */report.html; do
    found=$(faults "$page" 1300)
    [[ $page != loads/* ]] || found+=$(faults "$page" 500)
    if [[ -z $found ]]; then echo "ok    $page"; else echo "FAIL  $page: $found"; status=1; fi
done
exit $status

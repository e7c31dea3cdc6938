#!/usr/bin/env bash
# Traces a real program with lackey, imports and runs it, and compares the misses with cachegrind's.  Usage: cachegrind.sh MULTIPLUS
set -euo pipefail
multiplus=$(realpath "$1") input=$(realpath "$(dirname "$0")/../../LICENSE-APACHE")
command -v valgrind >/dev/null || { echo "error: this needs valgrind: apt-get install valgrind" >&2; exit 2; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

program=(gzip --stdout "$input")
valgrind --tool=lackey --trace-mem=yes --log-file=gzip.trace "${program[@]}" >/dev/null
status=0
for shape in 65536,4,32 4096,1,64; do
    IFS=, read -r size ways line <<<"$shape"
    valgrind --tool=cachegrind --cache-sim=yes --I1="$shape" --D1="$shape" --LL=8388608,16,64 --log-file=cachegrind.log \
        --cachegrind-out-file=cachegrind.out "${program[@]}" >/dev/null
    read -r _ instructions instruction_misses _ loads load_misses _ stores store_misses _ < <(grep '^summary:' cachegrind.out)
    "$multiplus" import gzip.trace --format lackey --clusters 2 --map interleave --cache "$size" --ways "$ways" --line "$line" \
        --out "gzip-$size.toml" --json >counts.json 2>/dev/null
    for count in instructions instruction_misses loads load_misses stores store_misses; do
        ours=$(grep -oP "\"$count\": \K\d+" counts.json) theirs=${!count} verdict=ok
        # The two tools run the program apart, and cachegrind cuts the largest references short.
        ((100 * (ours - theirs) <= theirs && 100 * (theirs - ours) <= theirs)) || { verdict=FAIL; status=1; }
        printf '%-4s  %-12s %-18s %9d, and cachegrind %9d\n' $verdict "$shape" "$count" "$ours" "$theirs"
    done
done
"$multiplus" run gzip-65536.toml 2>/dev/null | tail -n 1
exit $status

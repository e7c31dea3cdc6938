#!/usr/bin/env bash
# Runs the soak scenario with the given binary, and samples its resident memory every second.
set -euo pipefail
binary=$1
shift
"$binary" run "$(dirname "$0")/accesses.toml" --check full "$@" &
pid=$!
trap 'kill "$pid" 2> /dev/null || true' EXIT
samples=()
while sleep 1 && rss=$(ps -o rss= -p "$pid") && ((rss > 0)); do
    samples+=($((rss)))
done
wait "$pid"
((${#samples[@]} >= 10)) || { echo "the run was too short to judge its memory"; exit 1; }
# Memories and queues are allocated as they are first used, so the first tenth may grow.
early=${samples[${#samples[@]} / 10]}
peak=$(printf '%s\n' "${samples[@]}" | sort -n | tail -1)
echo "resident memory: $early KiB after a tenth of the run, $peak KiB at most, in ${#samples[@]} samples"
((10 * peak <= 11 * early))

#!/usr/bin/env bash
# Runs the commands that the manual prints: each page's in order, in a folder of its own. commands.awk finds them, and
# reductions.sh makes the slow ones small.  Usage: run.sh release|debug [PAGE...], with a display
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cd "$here/../.."
export ROOT=$PWD PROFILE=$1 REAL_PATH=$PATH
CARGO_TARGET_DIR=$(realpath "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR BINARY MULTIPLUS_CACHE=$CARGO_TARGET_DIR/tmp/verilog-cache
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# A copy, since the manual's own cargo commands build it again.
BINARY=$scratch/multiplus
cp "$CARGO_TARGET_DIR/$PROFILE/multiplus" "$BINARY"

stand_in() { mkdir -p "$(dirname "$1")" && ln -s "$here/reductions.sh" "$1"; }
for program in multiplus cargo just gtkwave sbatch; do stand_in "$scratch/bin/$program"; done

# The files that the manual takes its reader to have.
furnish() {
    stand_in target/release/multiplus
    stand_in tests/suite/soak/run.sh
    cp "$ROOT/crates/bench/compare/tests/dumps/icarus-switch.vcd" dump.vcd
    cp "$ROOT/hdl-traces/examples/my_switch.v" .
    ln -s "$ROOT/hdl-traces" .
    printf 'fabric.ports = 16\ntraffic.load = 0.1\ntraffic.cycles = 2000\n' >mine.toml
    "$BINARY" show remote-read >target/retry.toml
}

# Whether some lines are a whole command, and not the start of one.
is_whole() { [[ $1 != *\\$'\n' && -z $(bash -n <<<"$1" 2>&1) ]]; }

# follow PAGE: prints `ok` or `FAIL` for each command.
follow() (
    page=$(realpath "$1") command=
    cd "$(mktemp -d -p "$scratch")" && furnish
    PATH=$scratch/bin:$PATH
    while IFS= read -r -u 3 row; do
        IFS=$'\t' read -r number kind _ <<<"$row"
        text=${row#*$'\t'*$'\t'}
        # A script has the name by which its page submits it.
        if [[ $kind == script ]]; then
            echo "$text" >>"$(grep -oPm1 'sbatch .*?\K[\w-]+\.sh' "$page")"
            continue
        fi
        [[ -n $command ]] || place=$1:$number
        command+=$text$'\n'
        is_whole "$command" || continue
        began=$SECONDS verdict=ok
        eval "$command" </dev/null >"$scratch/log" 2>&1 || verdict=FAIL
        cat "$scratch/log" >>.said
        printf '%-4s %3d s  %s: %s\n' $verdict $((SECONDS - began)) "$place" "${command%%$'\n'*}"
        [[ $verdict == ok ]] || tail -n 15 "$scratch/log" | sed 's/^/     | /'
        command=
    done 3< <(awk -f "$here/commands.awk" "$page")
    [[ -z $command ]] || echo "FAIL $place: this command never ends"
    # The tutorial quotes lines of what its commands print.
    if [[ $page == */tutorial.md ]]; then
        sed -n '/^```text$/,/^```$/{/^```/!p}' "$page" | { grep -vxFf .said || true; } | sed "s|^|FAIL $1 quotes what is not printed: |"
    fi
)

# The check must be able to fail, wherever a command is printed.
cat >"$scratch/planted.md" <<'PAGE'
Try `multiplus run
no-such-scenario`, but not `multiplus run NAME`.
```
multiplus run dma \
    --no-such-flag
multiplus run dma --vcd a.vcd   # then: gtkwave b.gtkw
```
```sh
just no-such-recipe
job=$(sbatch --parsable --wrap true)
sbatch --dependency=afterany:"$job" --wrap true
```
PAGE
planted=$(follow "$scratch/planted.md")
[[ $(grep -o '^ok\|^FAIL' <<<"$planted" | xargs) == "FAIL FAIL FAIL FAIL ok FAIL" ]] ||
    { printf 'error: planted faults were not caught:\n%s\n' "$planted" >&2; exit 1; }

pages=("${@:2}")
((${#pages[@]})) || mapfile -t pages < <(echo README.md; find docs -name '*.md' | sort)
for page in "${pages[@]}"; do follow "$page"; done | tee "$scratch/verdicts"
passed=$(grep -c '^ok' "$scratch/verdicts" || true) failed=$(grep -c '^FAIL' "$scratch/verdicts" || true)
echo "manual: $passed commands pass, and $failed fail"
((passed > 0 && failed == 0))

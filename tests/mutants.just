# Mutate the hardware crates, each against its own tests. Fails if under 95% are caught
mutants *crates="rtl message route switch fabric crossbar bus interface machine":
    #!/usr/bin/env bash
    set -euo pipefail
    ulimit -v 8000000 # A mutant can allocate without end.
    export RUST_BACKTRACE=0 RUSTC_WORKSPACE_WRAPPER=$PWD/.cargo/no-inlining.sh
    mkdir -p target/mutants
    all_caught=0 all_viable=0
    for crate in {{ crates }}; do
        # The mutated crate is rebuilt each time, so it alone goes unoptimised.
        # Exit codes 2 and 3 mean survivors and hangs, which are counted below.
        cargo mutants --package "multiplus-$crate" --output "target/mutants/$crate" \
            --cargo-arg "--test=$crate" \
            --cargo-arg "--config=profile.dev.package.multiplus-$crate.opt-level=0" \
            || [[ $? == [23] ]]
        results="target/mutants/$crate/mutants.out"
        caught=$(cat "$results/caught.txt" "$results/timeout.txt" | wc -l)
        viable=$((caught + $(wc -l < "$results/missed.txt")))
        echo "$crate: $caught of $viable mutants caught"
        all_caught=$((all_caught + caught)) all_viable=$((all_viable + viable))
    done
    echo "in all: $all_caught of $all_viable mutants caught"
    ((all_viable > 0 && 100 * all_caught >= 95 * all_viable))

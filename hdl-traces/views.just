# The scenarios whose waveforms are committed.
golden := "header-shift switch-contention backpressure partitions bus-handshake remote-read remote-write remote-fetch dma parity-error size-vote timeout"

# Renew the golden waveforms and views in hdl-traces/golden
traces: command
    #!/usr/bin/env bash
    set -euo pipefail
    rm -f hdl-traces/golden/*
    for name in {{ golden }}; do
        "${CARGO_TARGET_DIR:-target}/debug/multiplus" run "$name" --relative-view --vcd "hdl-traces/golden/$name.vcd" > /dev/null
    done

# Have GTKWave load views of VCDs and FSTs, and hold the times and values that it shows to the VCD's text
views multiplus="":
    #!/usr/bin/env bash
    set -euo pipefail
    multiplus={{ quote(multiplus) }}
    if [[ -z $multiplus ]]; then
        just command
        multiplus="${CARGO_TARGET_DIR:-target}/debug/multiplus"
    fi
    xvfb-run --auto-servernum hdl-traces/check-views.sh "$multiplus"

# Feed the readers mutated input, for SECONDS each
fuzz seconds="120" seed="2":
    MULTIPLUS_FUZZ_SECONDS={{ seconds }} MULTIPLUS_FUZZ_SEED={{ seed }} cargo test --package multiplus --test command -- fuzz:: --show-output

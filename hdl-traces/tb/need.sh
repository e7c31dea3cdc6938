#!/usr/bin/env bash
# Fails, saying how to get it, if a tool is missing.  Usage: need.sh TOOL...
# The variable with a tool's name in capitals, such as VERILATOR, may name another copy.
for tool; do
    variable=${tool^^}
    case $tool in
    g++) variable=CXX package=g++ ;;
    vvp) package=iverilog ;;
    *) package=$tool ;;
    esac
    if ! command -v "${!variable:-$tool}" >/dev/null; then
        echo "error: ${!variable:-$tool} is missing. Get it with \`apt-get install $package\`, or set $variable to its path." >&2
        exit 1
    fi
done

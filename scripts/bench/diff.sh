#!/usr/bin/env bash
# Comparing nine copies of a trace with ten, beside one report of the ten.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

nine=$(scaled 9) ten=$(scaled 10)
report=$(median "tl-report -o ${scratch@Q}/diff.xlsx ${ten@Q}")

# measure LABEL COMMAND
measure() {
    local time
    time=$(median "$2")
    row "$1" "$time" "$(ratio "$time" "$report")" "$(peak "$2")"
}

row '' seconds '/ report' 'peak MB'
row 'tl-report, x10' "$report" 1.00
measure 'tl-diff, x9 against x10' "tl-diff ${nine@Q} ${ten@Q}"
measure 'tl-diff --frames' "tl-diff --frames ${nine@Q} ${ten@Q}"
measure 'tl-compare' "tl-compare ${nine@Q} ${ten@Q}"

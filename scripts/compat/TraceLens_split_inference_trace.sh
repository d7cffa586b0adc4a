#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's splitter of serving traces, made by tl-split. See tl-split(1)."
example='trace.json.gz -o pieces --find-steady-state --num-steps 32'
operands_help=TRACE
# shellcheck source=scripts/helpers/tracelens.sh
source "$bin/../share/tl/tracelens.sh"

split=()
flag output-dir text split:--dir 'write the pieces into this folder (required; also -o)'
flag iterations text split:--steps 'all, N, or A:B for the steps from A and before B (also -i)'
flag store-single-iteration switch split:--each 'a piece for each step'
flag divide-phases switch split:--phases 'a piece for each run of like steps'
flag find-steady-state switch split:--steady 'up to three windows of the steady state'
flag num-steps integer split:--window 'the length of a window (default: 32)'
flag CONC integer split:--concurrency "the benchmark's concurrency"
flag OSL number - "the benchmark's longest output"
flag R number split:--shortest-share 'its shortest output, as a share of the longest'
also -o output-dir
also -i iterations
required output-dir
parse_flags "$@"

((${#operands[@]} == 1)) || fail_usage 'give one trace'
[[ ${value[OSL]-} ]] && split+=(--output-length "$(LC_ALL=C printf %.0f "${value[OSL]}")")
stage tl-split --tracelens-steps --inside-steps "${split[@]}" -- "${operands[0]}"
# shellcheck disable=SC2016
stage awk -F '\t' '$1 == "row" && $2 == "execution_details" { print "wrote " $4 }'
run_pipeline

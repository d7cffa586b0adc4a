#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary='Cut comparable blocks of steps from two serving traces, with tl-split. See tl-split(1).'
example='before.json.gz after.json.gz -o pairs --phases decode_only'
operands_help='TRACE_A TRACE_B'
# shellcheck source=scripts/helpers/tracelens.sh
source "$bin/../share/tl/tracelens.sh"

split=()
flag output-dir text split:--dir 'write the pieces and reports into this folder (required; also -o)'
flag phases text split:--match-phases 'of decode_only, prefilldecode and prefill_only (default: the first two)'
flag num-steps integer - 'the longest block (default: 16); 0 or less for no limit'
flag no-extract switch split:--reports-only 'write only the reports'
also -o output-dir
required output-dir
parse_flags "$@"

((${#operands[@]} == 2)) || fail_usage 'give two traces'
length=${value[num-steps]-16}
[[ $length == -* ]] && length=0
stage tl-split --match --tracelens-steps --inside-steps --window "${length#+}" "${split[@]}" -- "${operands[@]}"
# shellcheck disable=SC2016
stage awk -F '\t' '$1 == "row" { print $4 ": " $5 " steps match, at distance " $6 }'
run_pipeline

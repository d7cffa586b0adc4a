#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's report on copies, made by tl-perf --layout memory-copy. See tl-perf(1)."
example='--trace_path run_results.pftrace'
# shellcheck source=scripts/helpers/rocprof.sh
source "$bin/../share/tl/rocprof.sh"

pftrace_flags
parse_flags "$@"

pftrace_stem
layout_stages "${value[trace_path]}" --layout memory-copy
output_stages "${stem}_pftrace_memory_copy_report.xlsx"
run_pipeline

#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's report on HIP calls, made by tl-perf --layout hip-api. See tl-perf(1)."
example='--trace_path run_results.pftrace --include_nonlaunch_apis'
# shellcheck source=scripts/helpers/rocprof.sh
source "$bin/../share/tl/rocprof.sh"

pftrace_flags
flag exclude_kernel_regex text perf:--exclude-kernel-regex 'leave out GPU events whose names hold this'
flag allow_multi_kernel_per_api switch perf:--allow-multi-kernel-per-api 'pair a call with all its GPU events'
flag include_nonlaunch_apis switch perf:--include-nonlaunch-apis 'take every call'
parse_flags "$@"

pftrace_stem
layout_stages "${value[trace_path]}" --layout hip-api "${perf[@]}"
output_stages "${stem}_pftrace_hip_api_report.xlsx"
run_pipeline

#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's rocprofv3 report, made by tl-perf --layout rocprof. See tl-perf(1)."
example='--profile_json_path run_results.json --kernel_details'
# shellcheck source=scripts/helpers/rocprof.sh
source "$bin/../share/tl/rocprof.sh"

flag profile_json_path text - "rocprofv3's JSON, CSV file or folder, database or .pftrace (required)"
output_flags
flag disable_kernel_summary switch perf:--disable-kernel-summary 'leave out both kernel_summary sheets'
flag kernel_details switch perf:--kernel-details 'add a row for each dispatch'
flag topk_kernels integer perf:--topk-kernels 'rows of kernel_details'
flag short_kernel_study switch perf:--short-kernel-study 'add the two sheets on short kernels'
flag short_kernel_threshold_us integer perf:--short-kernel-threshold-us 'what is short (default: 10)'
flag short_kernel_histogram_bins integer perf:--short-kernel-histogram-bins 'their bins (default: 100)'
flag traceconv text - 'accepted; tl needs no converter'
required profile_json_path
parse_flags "$@"

as_operand stem "${value[profile_json_path]%/}"
if [[ $stem == *_results.json ]]; then
    stem=${stem%_results.json}
elif [[ ${stem##*/} == *.json* ]]; then
    stem=${stem%.json*}
fi
layout_stages "${value[profile_json_path]}" --layout rocprof "${perf[@]}"
output_stages "${stem}_perf_report.xlsx"
run_pipeline

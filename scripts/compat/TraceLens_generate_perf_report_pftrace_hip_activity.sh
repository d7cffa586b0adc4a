#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's report on kernels and calls, made by tl-perf --layout hip-activity. See tl-perf(1)."
example='--trace_path run_results.pftrace --write_md'
# shellcheck source=scripts/helpers/rocprof.sh
source "$bin/../share/tl/rocprof.sh"

pftrace_flags
flag min_event_ns integer perf:--min-event-ns 'leave out shorter kernels and calls (default: 5000)'
flag min_tid integer perf:--min-tid 'leave out threads below this'
flag max_tid integer perf:--max-tid 'leave out threads above this'
flag merge_kernels switch perf:--merge-kernels "delete the digits of kernels' names"
flag top_xla integer perf:--top-xla 'rows of xla_top (default: 30)'
flag no_kernel_summary switch perf:--no-kernel-summary 'leave out kernel_summary'
flag no_hip_summary switch perf:--no-hip-summary 'leave out hip_summary'
flag kernel_summary_include_rccl switch perf:--kernel-summary-include-rccl 'list collective kernels too'
flag kernel_summary_baseline 'total|compute' perf:--kernel-summary-baseline "what a kernel's share is of"
flag kernel_summary_group 'config|name' perf:--kernel-summary-group 'what tells kernels apart'
flag hip_summary_group 'name|name+stream|name+op|name+stream+op' perf:--hip-summary-group 'what tells calls apart'
flag output_md_path text - 'also write Markdown to this file'
flag write_md switch - 'also write Markdown beside the trace'
flag kernel_summary_top integer - 'rows of kernel_summary in the Markdown (default: 200)'
flag hip_summary_top integer - 'rows of hip_summary in the Markdown (default: 200)'
parse_flags "$@"

pftrace_stem
markdown=${value[output_md_path]:-${value[write_md]:+${stem}_report.md}}
if [[ $markdown ]]; then
    check_output -o "$markdown"
    make_scratch
    layout_stages "${value[trace_path]}" --layout hip-activity "${perf[@]}" --notes -o "$scratch/sheets"
    run_pipeline || exit
    pick_stage title='ROCm Perfetto Trace Report' keep="answer category_summary xla_top \
kernel_summary:${value[kernel_summary_top]-200} hip_summary:${value[hip_summary_top]-200}" "$scratch/sheets"
    stage tl-show --markdown --all -o "$markdown"
    run_pipeline || exit
    pick_stage drop=answer "$scratch/sheets"
else
    layout_stages "${value[trace_path]}" --layout hip-activity "${perf[@]}"
fi
output_stages "${stem}_pftrace_activity_report.xlsx"
run_pipeline

#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's inference report, made by tl-perf. See tl-tree(1)."
example='--profile_json_path trace.json.gz --capture_folder capture_traces --enable_pseudo_ops'
# shellcheck source=scripts/helpers/pytorch.sh
source "$bin/../share/tl/pytorch.sh"

pytorch_report_flags
flag capture_folder text tree:--capture 'graft the graph captures in this folder'
flag comparison_capture_folder text perf:--against-capture 'the same for the second trace'
flag group_by_parent_module switch perf:--group-by-parent-module 'tell ops apart by their nn.Module'
flag enable_coll_analysis switch perf:--enable-coll-analysis 'add coll_analysis, and count collectives as ops'
parse_flags "$@"

[[ ${value[comparison_capture_folder]-} && ! ${value[comparison_json_path]-} ]] &&
    fail_usage '--comparison_capture_folder needs --comparison_json_path'
frames=${value[group_by_parent_module]-}${value[include_call_stack]-}
frames+=${value[capture_folder]-}${value[comparison_capture_folder]-}
perf+=(--layout inference --layout phases --sanity-fd 3)
pytorch_report "$frames" 3>&1

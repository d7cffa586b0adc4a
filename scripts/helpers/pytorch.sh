# shellcheck shell=bash
# What the two TraceLens_* reports on PyTorch's traces share, beside tracelens.sh.

# shellcheck source=scripts/helpers/tracelens.sh
source "${bin:?}/../share/tl/tracelens.sh"

# The options of tl-tree, for flags to fill.
tree=()

python_hooks='^(def +tree_postprocess_extension|(perf_model|dict_cat2names|op_category)_extension *=)'

# Appends the stage for --extension_file: a program that reads and writes a stream of events.
extension_stage() {
    local file=${value[extension_file]-}
    [[ $file ]] || return 0
    [[ -f $file ]] || fail "$file: no such extension file"
    if [[ $file == *.py ]] && { [[ ! -x $file ]] || grep -qE "$python_hooks" -- "$file"; }; then
        fail "$file: tl does not load Python hooks. Write the extension as an executable filter that\
 reads events on standard input, writes them on standard output with its # lines, and appends tags\
 such as category=, flops=, moved= or model=NAME to the op lines it knows; see tl-stream(5) and the\
 examples in share/tl/examples. In Python, tl.model_filter() makes one of a function"
    fi
    filter_stage "$file"
}

pytorch_report_flags() {
    flag profile_json_path text - 'the trace (required)'
    output_flags
    flag include_unlinked_kernels switch perf:--include-unlinked-kernels 'count GPU events with no launch'
    flag micro_idle_thresh_us integer perf:--micro-idle-thresh-us 'split idle time at gaps of this length'
    flag disable_coll_analysis switch perf:--disable-coll-analysis 'leave out coll_analysis'
    flag enable_kernel_summary switch perf:--enable-kernel-summary 'add kernel_summary'
    flag short_kernel_study switch perf:--short-kernel-study 'add the two sheets on short kernels'
    flag short_kernel_threshold_us integer perf:--short-kernel-threshold-us 'what is short (default: 10)'
    flag short_kernel_histogram_bins integer perf:--short-kernel-histogram-bins 'their bins (default: 100)'
    flag topk_short_kernels integer perf:--topk-short-kernels 'rows of short_kernels_summary'
    flag topk_ops integer perf:--topk-ops 'rows of ops_unique_args'
    flag topk_roofline_ops integer perf:--topk-roofline-ops 'rows of each roofline sheet'
    flag group_by_num_kernels switch perf:--group-by-num-kernels 'tell ops apart by their number of kernels'
    flag include_overlap_info switch perf:--include-overlap-info 'add the sheets on overlapping kernels'
    flag include_call_stack switch perf:--include-call-stack "add each op's call stack"
    flag gpu_arch_json_path text - "the roofline's GPU, as an arch file"
    flag gpu_arch_platform text - "the roofline's GPU, by a name from tl-model --list"
    flag enable_pseudo_ops switch tree:--pseudo-ops 'insert pseudo ops'
    flag comparison_json_path text perf:--against 'compare with this second trace'
    flag extension_file text - 'an executable filter of events, run after tl-tree'
    flag enable-origami switch perf:--enable-origami 'add the times that Origami simulates'
    flag python_path text perf:--python-path 'the Python that runs simulators'
    required profile_json_path
}

# pytorch_report FRAMES: runs either report; FRAMES is not empty if it needs Python frames.
pytorch_report() {
    local trace
    choose_gpu
    as_operand trace "${value[profile_json_path]}"
    perf=(--ops tracelens ${1:+--frames} "${perf[@]}")
    # One process is quicker, but has no place for a filter, and would not link a stream again.
    if [[ $trace == *.json* && ! ${value[extension_file]-} ]]; then
        stage tl-perf --rank 0 "${tree[@]}" "${perf[@]}" "$trace"
    else
        stage tl-parse --rank 0 ${1:+--frames} "$trace"
        stage tl-tree "${tree[@]}"
        extension_stage
        stage tl-perf ${value[enable_pseudo_ops]:+--pseudo-ops} "${perf[@]}"
    fi
    output_stages "${trace%.json*}_perf_report.xlsx"
    run_pipeline || exit $(($? == 2 ? 1 : $?))
}

#!/usr/bin/env bash
bin=$(dirname -- "$(readlink -f -- "$0")")
summary="TraceLens's report on a Genesis capture, made by tl-perf --layout genesis. See tl-perf(1)."
example='--capture-dir capture --output-dir report'
# shellcheck source=scripts/helpers/rocprof.sh
source "$bin/../share/tl/rocprof.sh"

flag capture-dir text - 'the capture folder (required)'
flag combined-run-dir text - 'the same'
flag output-dir text - 'receives the workbook and the Markdown (default: analysis_output)'
flag kernel-details switch perf:--kernel-details 'add a row for each dispatch'
flag no-short-kernel-study switch - 'leave out the two sheets on short kernels'
flag steady-state-gap-ms number perf:--steady-state-gap-ms 'the gap that the steady state may follow (default: 1000)'
flag steady-state-fallback-s number perf:--steady-state-fallback-s 'or its length (default: from run.log, else 5)'
flag output_csvs_dir text - 'also write a CSV file for each sheet into this folder'
flag include-api switch - 'accepted; it changes no sheet'
flag keep-work switch - 'accepted; it changes no sheet'
flag traceconv text - 'accepted; tl needs no converter'
parse_flags "$@"

# find_file FOLDER PATTERN...: sets `found` to the first match, plain or gzipped, in that folder and
# then in the capture folder.
find_file() {
    local folder pattern LC_ALL=C
    for folder in "$1" "$capture"; do
        for pattern in "${@:2}"; do
            for found in "$folder"/$pattern "$folder"/$pattern.gz; do
                [[ -f $found ]] && inputs+=("$found") && return
            done
        done
    done
    return 1
}

capture='' results=''
as_operand capture "${value[capture-dir]-${value[combined-run-dir]-}}"
as_operand results "${value[output-dir]:-analysis_output}"
[[ $capture ]] || fail_usage '--capture-dir is required'
[[ -d $capture ]] || fail "$capture: no such folder"
traces=$capture/kernel_trace

[[ ${value[no-short-kernel-study]-} ]] || perf+=(--short-kernel-study)
find_file "$capture" run.log && perf+=(--run-log "$found")
find_file "$capture" capture_manifest.json combined_manifest.json && perf+=(--manifest "$found")
if ! find_file "$traces" kernel_kernel_trace.csv '*_kernel_trace.csv'; then
    find_file "$traces" '*_results.json' ||
        fail "$capture: there is no *_kernel_trace.csv or *_results.json; record with rocprofv3 --kernel-trace -f csv"
    perf+=(--whole-run)
fi

make_scratch
layout_stages "$found" --layout genesis --notes "${perf[@]}" -o "$scratch/kernels"
run_pipeline || exit
more_sheets=() calls=()
if find_file "$traces" '*_results.pftrace'; then
    layout_stages "$found" --layout hip-activity --layout memory-copy -o "$scratch/pftrace"
    if run_pipeline; then
        more_sheets=(drop=memory_copy_by_copy_bytes prefix=pftrace_hip_activity_ "$scratch/pftrace"
            drop= keep=memory_copy_by_copy_bytes prefix=pftrace_memory_copy_ "$scratch/pftrace")
        calls=(keep=hip_summary:10 "$scratch/pftrace")
    else
        say "warning: going on without the sheets of $found"
    fi
fi

mkdir -p -- "$results" || exit 1
pick_stage filled=1 drop='answer top_kernels' "$scratch/kernels" "${more_sheets[@]}"
value[output_xlsx_path]=$results/genesis_perf_report.xlsx
output_stages "${value[output_xlsx_path]}"
run_pipeline || exit
pick_stage filled=1 title='Genesis Performance Summary' \
    keep='answer gpu_timeline kernel_summary_by_category top_kernels' "$scratch/kernels" "${calls[@]}"
stage tl-show --markdown --all -o "$results/genesis_summary.md"
run_pipeline

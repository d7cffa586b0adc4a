#!/usr/bin/env bash
# Reports with graph captures, and splitting, against gzip -dc of the same files.
# The target for vllm_decode_full is a ratio of at most 3.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

if [[ ! -d $traces/inference ]]; then
    echo 'the serving traces are not in ../shared, so there is nothing to measure'
    exit
fi

# measure LABEL COMMAND FILE...
measure() {
    local files=("${@:3}") taken yardstick
    taken=$(median "$2")
    yardstick=$(median "gzip -dc ${files[*]@Q}")
    row "$1" "$taken" "$yardstick" "$(ratio "$taken" "$yardstick")" "$(peak "$2")"
}

row 'serving traces' seconds 'gzip -dc' ratio 'peak MB'
for run in vllm_decode_full vllm_prefilldecode_piecewise sglang_decode xdit_flux.1_aiter_sage; do
    replay=("$traces/inference/$run"/*.json.gz)
    captures=$traces/inference/$run/capture_traces
    measure "$run" "TraceLens_generate_perf_report_pytorch_inference --profile_json_path ${replay[0]@Q} \
        --capture_folder ${captures@Q} --enable_pseudo_ops --group_by_parent_module --group_by_num_kernels \
        --include_call_stack --output_xlsx_path ${scratch@Q}/inference.xlsx" "${replay[0]}" "$captures"/*.json.gz
done

eager=("$traces"/inference/sglang_prefilldecode/*.json.gz)
measure 'tl-split, sglang_prefilldecode' "tl-split --each -d ${scratch@Q}/pieces ${eager[0]@Q}" "${eager[0]}"

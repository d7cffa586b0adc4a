#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load kineto

ATTENTION='"Input Dims": [[1, 2, 8, 4], [1, 2, 8, 4], [1, 2, 8, 4], [], []], "Input type": ["float", "float", "float", "Scalar", "Scalar"], "Concrete Inputs": ["", "", "", "0.", "False"]'

@test "the corpus's reports and flags conform" {
    conform 'report-*' 'flags-*'
}

@test "the timeline splits time into compute, exposed collectives, exposed copies and idle" {
    { launch 1 0 gemm 100 40 && launch 2 2 ncclAllReduce 120 50 20 && launch 3 4 __amd_rocclr_copyBuffer 160 20 9
        launch 4 6 relu 183 7 && launch 5 8 relu 199 1; } | trace >t.json
    same "$(tl-perf --micro-idle-thresh-us 5 t.json | columns gpu_timeline type 'time ms' percent)" \
        'computation_time|0.048|48.0
exposed_comm_time|0.03|30.0
exposed_memcpy_time|0.01|10.0
busy_time|0.088|88.0
micro_idle_time|0.003|3.0
macro_idle_time|0.009|9.0
total_time|0.1|100.0
total_comm_time|0.05|50.0
total_memcpy_time|0.02|20.0'
}

@test "unlinked kernels count on request, or when nothing could be linked" {
    { launch 1 0 a 10 5 && event kernel stray 20 3; } | trace >t.json
    same "$(busy t.json) $(busy --include-unlinked-kernels t.json)" '0.005 0.008'
    same "$(event kernel stray 20 3 | trace | busy)" 0.003
}

@test "a trace with no GPU event gets a timeline of zeros, and its host ops" {
    op aten::mm 0 5 "$MM" | trace | tl-perf --enable-kernel-summary --short-kernel-study >s.tl
    same "$(sheet_names <s.tl)" 'gpu_timeline host_ops'
    same "$(columns gpu_timeline 'time ms' percent <s.tl | sort -u)" '0.0|'
}

@test "a launcher's direct time is its own kernels'; its subtree's has its children's too" {
    { op outer 0 50 && launch 1 1 a 100 10 && op inner 10 10 && launch 2 11 b 105 10 8; } | trace >t.json
    same "$(tl-perf t.json | columns ops_summary name total_direct_kernel_time_sum total_subtree_kernel_time_sum 'Percentage (%)')" \
        $'inner|10.0|10.0|50.0\nouter|10.0|15.0|50.0'
}

@test "a GEMM's row has its FLOPs, bytes, rates and roofline" {
    echo '{"mem_bw_gbps": 1, "max_achievable_tflops": {"matrix_fp32": 1}}' >arch.json
    small_trace | tl-perf --gpu arch.json >s.tl
    same "$(columns GEMM 'param: M' 'param: N' 'param: K' GFLOPS_first 'Roofline Time (µs)_first' 'Roofline Bound_first' 'Input Dims_first' <s.tl)" \
        '32|16|64|6.5536e-05|14.336|MEMORY_BOUND|[[32, 64], [64, 16]]'
    near "$(cell unified_perf_summary aten::mm 'Pct Roofline_mean' <s.tl)" 47.7867
    same "$(cell unified_perf_summary aten::mm 'Input Dims' <s.tl)" '((32, 64), (64, 16))'
}

@test "kernel summaries go by name, not by position" {
    { op copy 0 5 && launch 1 1 HtoD 100 2 && op copy 10 5 && launch 2 11 DtoH 110 3 && op copy 20 5 && launch 3 21 HtoD 120 4; } |
        trace >t.json
    same "$(tl-perf t.json | cell ops_unique_args copy trunc_kernel_details)" \
        "[{'name': 'DtoH', 'stream': 7, 'mean_duration_us': 3.0}, {'name': 'HtoD', 'stream': 7, 'mean_duration_us': 3.0}]"
}

backward_trace() {
    op aten::_scaled_dot_product_flash_attention 0 10 "$ATTENTION"', "Sequence number": 1'
    launch 1 1 attn_fwd 100 8
    op 'autograd::engine::evaluate_function: AttentionBackward0' 20 50 '"Sequence number": 1' 2
    op AttentionBackward0 21 40 '"Sequence number": 1' 2
    op attn_bwd 30 5 '' 2
    launch 2 31 attn_bwd 120 20 7 2
}

@test "a backward op borrows the model of its forward op" {
    backward_trace | trace | tl-perf >s.tl
    same "$(columns unified_perf_summary name 'op category' GFLOPS <s.tl | head -n 1)" 'AttentionBackward0|SDPA_bwd|5.12e-06'
    same "$(columns SDPA_bwd name 'Kernel Time (µs)_sum' <s.tl)" 'aten::_scaled_dot_product_flash_attention|20.0'
}

@test "borrowing never counts time twice" {
    { backward_trace && op aten::fill_ 22 3 '' 2 && launch 3 23 fill 110 1 7 2 && op aten::mul 40 5 '' 2 && launch 4 41 mul 150 2 7 2; } |
        trace >t.json
    same "$(tl-perf --ops tracelens t.json | columns unified_perf_summary name 'Kernel Time (µs)_sum' | grep -v flash | xargs)" \
        'attn_bwd|20.0 aten::mul|2.0 aten::fill_|1.0'
}

@test "an op whose model fails keeps its row and time, and coverage says why" {
    { op aten::mm 0 5 "$MM" && launch 1 1 gemm 100 30 && op aten::mm 10 5 '"Input Dims": [[3]]' && launch 2 11 gemm 140 10; } | trace >t.json
    run --separate-stderr tl-perf t.json
    same "$(columns unified_perf_summary 'Kernel Time (µs)_sum' has_perf_model GFLOPS <<<"$output")" $'30.0|True|6.5536e-05\n10.0|True|'
    same "$(cell coverage modelled 'Percentage (%)' <<<"$output")" 75.0
    contains "$stderr" 'unusable shapes or arguments, so they have no FLOPs or bytes (1 op, 0.010 ms'
}

@test "a kernel that no op of the sheet owns becomes a synthetic op" {
    { op aten::mm 0 5 "$MM" && launch 1 1 gemm 100 30 && launch 2 10 bare 140 10; } | trace >t.json
    same "$(tl-perf t.json | columns unified_perf_summary name ex_UID | tail -n 1)" 'cudaLaunchKernel->bare (Synthetic Op)|5'
}

@test "both short-kernel sheets count every short kernel" {
    { op a 0 5 && launch 1 1 k 100 2 && launch 2 10 k 110 4 && launch 3 20 long 120 10; } | trace >t.json
    tl-perf --short-kernel-study --short-kernel-histogram-bins 2 t.json >s.tl
    same "$(columns short_kernel_histogram bin_start bin_end count <s.tl)" $'2.0|3.0|1\n3.0|4.0|1'
    same "$(columns short_kernels_summary 'Parent cpu_op' 'Short Kernel count' <s.tl)" $'|1\na|1'
}

@test "a recomputed kernel under an all-reduce overlaps it wholly" {
    { frame 'torch/utils/checkpoint.py(1): recompute_fn' 0 20 && op aten::mm 1 10 "$MM" && launch 1 2 gemm 110 10
        launch 2 30 ncclAllReduce 100 50 20; } | trace | tl-perf --detect-recompute --include-overlap-info >s.tl
    same "$(columns ops_unique_args_kl_overlap is_recompute overlapping_kernel_names overlap_pct_mean <s.tl)" "True|['ncclAllReduce']|1.0"
    same "$(columns gpu_timeline type 'time ms' is_recompute <s.tl | grep busy | xargs)" 'busy_time|0.05|False busy_time|0.01|True'
}

@test "call stacks run from the outermost frame to the kernel, and name the user's code" {
    { frame 'src/train.py(9): step' 0 50 && frame 'nn.Module: Linear_12' 1 40 && frame 'torch/_ops.py(3): __call__' 2 30
        op aten::mm 3 10 "$MM" && launch 1 4 gemm_1 100 5; } | trace | tl-perf --include-call-stack >s.tl
    same "$(columns unified_perf_summary entry_point call_stack_full <s.tl)" \
        "src/train.py(9): step|['src/train.py(9): step', 'nn.Module: Linear', 'torch/_ops.py(3): __call__', 'aten::mm', 'gemm_1']"
}

@test "an option that needs frames says how to get them" {
    tl-parse "$SAMPLE" | tl-tree >t.tl
    run -1 tl-perf --include-call-stack t.tl
    contains "$output" 'add --frames to tl-parse'
}

@test "--topk options cut sheets after their shares are worked out" {
    tl-perf --topk-ops 1 --topk-roofline-ops 2 "$SAMPLE" >s.tl
    same "$(columns ops_unique_args 'Percentage (%)' <s.tl)" "$(tl-perf "$SAMPLE" | columns ops_unique_args 'Percentage (%)' | sed -n 1p)"
    same "$(columns GEMM name <s.tl | wc -l)" 2
}

@test "--sheet gives just that sheet, optional or not, and refuses a misspelt name" {
    same "$(tl-perf --sheet kernel_summary --sheet GEMM "$SAMPLE" | sheet_names)" 'GEMM kernel_summary'
    same "$(tl-perf --sheet GEMM "$SAMPLE" | rows)" "$(tl-perf "$SAMPLE" | awk -F'\t' '$2 == "GEMM"')"
    run -0 tl-perf --sheet CONV_fwd "$SAMPLE"
    contains "$output" 'CONV_fwd has no rows'
    run -2 tl-perf --sheet gemm "$SAMPLE"
    contains "$output" "no sheet 'gemm'; the sheets are: gpu_timeline"
}

@test "a layout that is named twice is made once" {
    same "$(tl-perf --layout standard --layout findings --layout standard "$SAMPLE")" \
        "$(tl-perf --layout standard --layout findings "$SAMPLE")"
}

@test "the help lists each option once" {
    same "$(tl-perf --list-options | cut -f1 | sort | uniq -d)" ''
}

@test "the order of events and the blanks between them change no figure" {
    figures() { tl-perf "$@" | columns ops_unique_args name 'Input Dims' operation_count total_direct_kernel_time_{sum,median} | sort; }
    gzip -dc "$SAMPLE" | sed -E 's/"ts": 7100000/"ts": 1/' >t.json
    jq -c '.traceEvents |= reverse' t.json >reversed.json
    jq -S --tab . t.json >sorted.json
    same "$(figures reversed.json)" "$(figures "$SAMPLE")"
    same "$(tl-perf sorted.json | rows)" "$(tl-perf "$SAMPLE" | rows)"
}

@test "a job's environment stays out of the sheets" {
    small_trace | sed '1s/{/{"metadata": {"env": {"TOKEN": "secret"}}, /' >t.json
    contains "$(tl-parse --all-metadata t.json)" secret
    for program in tl-perf tl-path tl-advise; do
        [[ $("$program" t.json) != *secret* ]]
    done
}

@test "several ranks give a sheet each, which renderers join under a rank column" {
    small_trace >t.json
    same "$(tl-perf --sheet ops_summary t.json t.json | tl-csv | cut -d, -f1,2 | xargs)" \
        'rank,name 0,aten::mm 0,aten::relu 1,aten::mm 1,aten::relu'
}

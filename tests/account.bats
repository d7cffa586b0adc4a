#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.
# The labels, steps and budget of docs/account.md, through tl-sum and the first screen.

load helpers
load kineto

# sums COLUMN OPTION...: each row's keys and that column, from a trace on standard input.
sums() {
    tl-sum "${@:2}" | awk -F'\t' -v title="$1" '
        $1 == "#sheet" { for (i = 3; i <= NF; i++) { if ($i == "calls") keys = i; if ($i == title) place = i } }
        $1 == "row" { for (i = 3; i < keys; i++) printf "%s ", $i; print $place + 0 }' | sort | paste -sd,
}

summary() {
    tl-perf --sheet summary | columns summary "$@"
}

# on_gpu N: the GPU events on standard input, moved to that GPU.
on_gpu() {
    sed "s/\"pid\": 0/\"pid\": $1/"
}

# Four turns of 100 us: a GEMM of 40 us and a norm of 10, in a range if one is named.
turns() {
    local turn at
    for turn in 0 1 2 3; do
        at=$((turn * 100))
        [[ ! ${1-} ]] || event user_annotation "${1/N/$turn}" "$at" 100
        launch $((2 * turn + 1)) $((at + 10)) ampere_sgemm_128x64_nn $((at + 20)) 40
        launch $((2 * turn + 2)) $((at + 12)) rms_norm_kernel $((at + 60)) 10
    done
}

@test "the kind of work comes from the words of a kernel's name" {
    same "$({ launch 1 0 nvjet_tst_128x64 10 8 && launch 2 1 flash_fwd_kernel 20 4 && launch 3 2 asyncClip 30 2 &&
        launch 4 3 flashinfer::RMSNormKernel 40 1 && launch 5 4 multimem_all_reduce_kernel 50 16; } | trace | sums kernel_us)" \
        'GEMM 8,attention 4,communication 16,elementwise 2,idle 0,norm 1'
}

@test "an op that says what it does outweighs the name, and a copy to the GPU outweighs both" {
    same "$({ op aten::convolution 0 5 && launch 1 1 implicit_gemm_kernel 10 8 && op CompiledFunction 6 2 && launch 2 6 my_gemm 20 4 &&
        op record_param_comms 9 3 && launch 3 9 unknown 30 2 && event cuda_runtime cudaMemcpyAsync 11 1 '"correlation": 4' &&
        event gpu_memcpy 'Memcpy HtoD (Pinned -> Device)' 40 1 '"correlation": 4'; } | trace | sums kernel_us)" \
        'GEMM 4,communication 2,convolution 8,copy 1,idle 0'
}

@test "a user's rules and tags outweigh everything" {
    turns | trace >t.json
    printf '# ours\r\nAttention  ampere_*\r\n\r\nrouting *norm*\r\n' >rules
    same "$(sums kernel_us --kernel-rules rules <t.json)" 'attention 160,idle 0,routing 40'
    same "$(tl-model t.json | sed 's/work=norm/work=communication/' | sums kernel_us --by class)" \
        'communication 40,compute 160,idle 0'
    tr '\n' '\r' <rules >cr-rules
    same "$(sums kernel_us --kernel-rules cr-rules <t.json)" 'attention 160,idle 0,routing 40'
    echo 'ampere_* GEMM' >rules
    run -1 tl-sum --kernel-rules rules t.json
    contains "$output" 'rules:1: a rule is a kind of work'
}

@test "an instant goes to compute, else communication, and is shared within its class" {
    { launch 1 0 my_gemm 10 40 && launch 2 1 softmax 30 20 8 && launch 3 2 ncclDevKernel_AllReduce 40 30 9; } | trace >t.json
    same "$(sums wall_us <t.json)" 'GEMM 30,communication 20,reduce 10'
    same "$(sums kernel_us <t.json)" 'GEMM 40,communication 30,reduce 20'
}

@test "a kernel that starts early is charged only what it adds" {
    same "$({ launch 1 0 my_gemm 10 40 && launch 2 1 softmax 20 35; } | trace | sums wall_us)" 'GEMM 40,reduce 5'
}

@test "GPUs are never pooled" {
    { launch 1 0 my_gemm 10 40 && launch 2 1 ncclDevKernel_AllReduce 10 20 | on_gpu 1; } | trace >t.json
    same "$(sums wall_us --by gpu,class <t.json)" '0 compute 40,1 communication 20,1 idle 20'
    same "$(sums wall_us --by class <t.json)" 'communication 10,compute 20,idle 10'
    same "$(tl-perf t.json | cell gpu_timeline exposed_comm_time 'time ms')" 0.01
}

@test "idle time has the range that the host is in, until the launch returns" {
    { launch 1 0 a 5 5 && event user_annotation load 10 30 && launch 2 49 b 70 5; } | trace >t.json
    same "$(sums wall_us --by range,wait <t.json)" '- - 10,- host 10,- unexplained 20,load host 30'
}

@test "every source of steps gives the period" {
    local fields=(steps step_us compute_us idle_us steps_from)
    same "$(turns 'ProfilerStep#N' | trace | summary "${fields[@]}")" '4|100.0|50.0|50.0|profiler'
    same "$(turns 'execute_context_0(0)_generation_2(2_4)' | trace | summary "${fields[@]}")" '4|100.0|50.0|50.0|engine'
    same "$(turns | trace | summary "${fields[@]}")" '4|100.0|50.0|50.0|loop'
    same "$({ turns && for at in 50 150 250 350; do event user_annotation Optimizer.step#SGD.step "$at" 5; done; } |
        trace | summary "${fields[@]}")" '4|100.0|50.0|50.0|optimizer'
}

@test "--step-marker overrides the steps of a saved stream" {
    { turns 'ProfilerStep#N' && event user_annotation pair 0 200 && event user_annotation pair 200 200; } | trace | tl-tree >t.tl
    same "$(sums wall_us --per-step <t.tl)" 'GEMM 40,idle 50,norm 10'
    same "$(sums wall_us --per-step --step-marker 'pa*' <t.tl)" 'GEMM 80,idle 100,norm 20'
    run -1 tl-sum --step-marker nothing t.tl
    contains "$output" "is named 'nothing'"
}

@test "layers with a head after them are no steps" {
    same "$({ turns && launch 9 400 cross_entropy 410 30; } | trace | summary steps steps_from)" '0|none'
}

@test "a loop is found on one stream when another's kernels start in no fixed order" {
    same "$({ turns | grep -v cuda_runtime && event kernel x 25 1 '"stream": 8' 8 && event kernel x 165 1 '"stream": 8' 8 &&
        event kernel x 215 1 '"stream": 8' 8; } | trace | summary steps steps_from)" '4|loop'
}

@test "training has phases, with or without autograd's wrappers" {
    local node
    for node in 'autograd::engine::evaluate_function: MmBackward0' MmBackward0; do
        same "$({ launch 1 0 a 10 8 && op "$node" 2 3 && launch 2 3 b 20 4 &&
            event user_annotation Optimizer.step#SGD.step 6 3 && launch 3 7 c 30 2; } | trace | sums kernel_us --by phase)" \
            'backward 4,forward 8,optimizer 2'
    done
    same "$({ launch 1 0 a 10 8 && launch 2 1 fused_adam_kernel 18 2; } | trace | sums kernel_us --by phase)" 'optimizer 2,other 8'
}

@test "what autograd's thread launches outside any op is backward work" {
    { launch 1 0 a 10 8 && { op MmBackward0 2 4 && launch 2 3 b 20 4 && launch 3 4 b 24 4 &&
        launch 4 7 ncclDevKernel_AllReduce 30 16; } | sed '/"cat": "kernel"/!s/"tid": [0-9]*/"tid": 99/'; } | trace >t.json
    same "$(sums kernel_us --by phase <t.json)" 'backward 24,forward 8'
}

@test "a step that lost work is not steady" {
    turns 'ProfilerStep#N' | grep -v 'sgemm.*"ts": 220' | trace >t.json
    run --separate-stderr tl-perf --sheet summary t.json
    same "$(columns summary steps steady_steps compute_us <<<"$output")" '4|2|50.0'
    contains "$stderr" '1 of 8'
}

@test "a graph's kernels each have their own category" {
    same "$({ op replay 0 5 && event cuda_runtime cudaGraphLaunch 1 1 '"correlation": 1' && event kernel my_gemm 10 30 '"correlation": 1' &&
        event kernel flash_fwd 40 10 '"correlation": 1'; } | trace | tl-perf | columns ops_summary_by_category 'op category' total_direct_kernel_time_ms)" \
        $'GEMM|0.03\nattention|0.01'
}

@test "the first screen names the GPU that was used, the step and the work, and warns once" {
    { turns 'ProfilerStep#N' && event kernel stray 395 1; } | trace |
        sed '1s/{/{"deviceProperties": [{"id": 0, "name": "Mine"}, {"id": 1, "name": "Mine"}], /' >t.json
    COLUMNS=200 tl-report -o r.xlsx t.json 2>&1 | tr -s ' ' >screen
    local part
    for part in 'Mine (1 of 2 GPUs)' 'step 100 µs' 'The mean of 3 steady steps of 4' 'GEMM 40 µs 40.0%'; do
        contains "$(cat screen)" "$part"
        contains "$(COLUMNS=200 tl-show --summary r.xlsx | tr -s ' ')" "$part"
    done
    same "$(grep -c 'unlinked GPU events' screen)" 1
}

@test "an unknown label is a usage error that lists the labels" {
    run -2 tl-sum --by colour "$SAMPLE"
    contains "$output" 'the labels are class, work'
}

@test "custom collectives are communication where TraceLens counts them as computation" {
    needs_corpus
    local trace want
    while read -r trace want; do
        same "$(tl-perf --ops tracelens --sheet gpu_timeline "$TRACES/$trace.json.gz" | columns gpu_timeline 'time ms' | sed -n '1p;2p;7p' | xargs)" "$want"
    done <<'END'
pytorch/b200-eager 8.652137 2.141501 2.141501
inference/synthetic-models-collectives 0.026125 0.8025 0.8025
inference/synthetic-models-missing 0.2095 0.012125 0.012125
END
}

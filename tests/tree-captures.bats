# shellcheck disable=SC2016

load helpers
load serving

# graph START OP:KEY...: a captured graph with an op for each dispatch. A KEY that starts with hip
# is a call that names no kernel.
graph() {
    local at=$1 spec call
    event api "$at" 1 hipStreamBeginCapture
    for spec in "${@:2}"; do
        at=$((at + 10))
        call=(hipLaunchKernel "kernel=\"${spec##*:}\"")
        [[ ${spec##*:} == hip* ]] && call=("${spec##*:}")
        event op "$at" 5 "${spec%:*}" "dims=[[${SIZE:-8},16],[16,4]]" 'types=["float","float"]'
        event api $((at + 1)) 1 "${call[@]}" "corr=$at"
    done
    event api $((at + 10)) 1 hipStreamEndCapture
}

# capture NAME OP:KEY...: a capture of one graph, with a frame around it, in the folder captures.
capture() {
    mkdir -p captures
    { event py 0 900 'run.py(1): capture' && graph 10 "${@:2}"; } >"captures/$1.json"
}

# replay START KERNEL[@STREAM]...: a graph launch and its kernels, of 1, 2, 3... µs.
replay() {
    local count=0 spec kind
    event api "$1" 5 hipGraphLaunch "corr=$1"
    for spec in "${@:2}"; do
        count=$((count + 1)) kind=kernel
        [[ $spec == Memcpy* ]] && kind=memcpy
        [[ $spec == *@* ]] || spec+=@7
        STREAM=${spec#*@} event "$kind" $(($1 + 1000 + 10 * count)) "$count" "${spec%@*}" "corr=$1"
    done
}

# step START TOKENS KERNEL...: a decode step with one replay.
step() {
    event range "$1" 100 "$(decode_label "$2")"
    replay $(($1 + 10)) "${@:3}"
}

# Merges the trace on standard input into `merged`, and checks what no merge may change.
merge() {
    cat >trace
    tl-tree --capture captures trace >merged 2>warnings
    same "$(gpu_events <merged)" "$(tl-tree trace 2>/dev/null | gpu_events)"
    same "$(tl-perf --sheet gpu_timeline merged | grep ^row)" \
        "$(tl-perf --sheet gpu_timeline trace 2>/dev/null | grep ^row)"
    tl-tree merged | cmp - merged
    tl-tree --capture captures merged | cmp - merged
}

# The op above each kernel of `merged`, in the order in which they ran.
owners() {
    grep -E '^(kernel|memcpy)' merged | sort -t $'\t' -k7,7n | cut -f1-8,10- | sed 's/\t/\tx\t/8' |
        tag_of x op | tr -d '"'
}

@test "a replay gets the captured tree, with the times of its launch" {
    capture eight aten::mm:gemm aten::relu:act
    step 0 8 gemm act | merge
    same "$(outline <merged)" 'hipGraphLaunch
 CaptureRoot
  aten::mm
   hipLaunchKernel
    gemm
  aten::relu
   hipLaunchKernel
    act'
    same "$(awk -F'\t' '$1 == "op" { print $3, $7, $8 }' merged)" $'5 10.000 5.000\n7 10.000 5.000'
    same "$(tag_of gemm corr <merged)" 20
    same "$(tl-perf --sheet GEMM merged | columns GEMM 'param: M' 'param: N' 'param: K')" '8|4|16'
    [ ! -s warnings ]
}

@test "kernels that ran in another order pair by name" {
    capture eight first:a second:b third:a
    step 0 8 b a a | merge
    same "$(owners)" 'second first third'
}

@test "dispatches that did not run are passed over, and copies and fills fit by kind" {
    capture eight first:a skipped:b copy:hipMemcpyAsync fill:hipMemsetAsync
    step 0 8 a 'Memcpy DtoD' __amd_rocclr_fillBufferAligned | merge
    same "$(owners)" 'first copy fill'
    contains "$(outline <merged)" skipped
}

@test "of several streams, a dispatch takes the one that goes on fitting" {
    capture eight one:a two:c three:a four:b
    step 0 8 a@1 a@2 b@1 c@2 | merge
    same "$(owners)" 'three one four two'
}

@test "launches that name no kernel pair by position, with a warning" {
    capture eight first:hipLaunchKernel second:hipLaunchKernel
    step 0 8 a b | merge
    same "$(owners)" 'first second'
    contains "$(<warnings)" 'paired by position alone (1 replay'
}

@test "on several streams, such launches rule out the whole merge" {
    capture eight first:hipLaunchKernel second:hipLaunchKernel
    { step 0 8 a b && step 200 8 a@1 b@2; } | merge
    same "$(owners)" '- - - -'
    contains "$(<warnings)" 'no capture was merged'
    run ! grep -q 'by position' warnings
}

@test "a replay that does not match stays unmerged, and the warning gives the first mismatch" {
    capture eight first:a second:b third:c
    { step 0 8 a x c && step 200 8 a b c; } | merge
    same "$(owners)" '- - - first second third'
    contains "$(<warnings)" 'step 0, event 1: GPU event 2 of 3 is x, but of 3 captured the next is b'
    grep -q $'^#warning.*\tcode=capture-mismatch\t' merged
}

@test "a step takes the smallest capture that holds it, or none" {
    SIZE=8 capture small eight:a
    SIZE=16 capture large sixteen:a
    { step 0 5 a && step 200 9 a && step 400 17 a && replay 600 a; } | merge
    same "$(owners)" 'eight sixteen - -'
    contains "$(<warnings)" 'larger than any captured batch size were left unmerged (1 step; first: batch size 17)'
    contains "$(<warnings)" 'outside any labelled step were left unmerged (1 replay)'
}

@test "the number of graph launches chooses between a full and a piecewise capture" {
    capture full whole:a
    { event py 0 900 'run.py(1): capture' && graph 10 head:a && graph 100 tail:a; } >captures/pieces.json
    {
        step 0 8 a
        step 200 8 a && replay 230 a
        step 400 8 a && replay 430 a && replay 460 a
    } | merge
    same "$(owners)" 'whole head tail - - -'
    contains "$(<warnings)" 'step 2 replays 3, and pieces.json has 2'
}

@test "vLLM's capture label gives the size" {
    capture labelled labelled:a
    event range 0 950 capture_32_FULL >>captures/labelled.json
    THREAD=2 event py 0 900 'vllm/v1/worker/gpu_model_runner.py(7): _dummy_run' >>captures/labelled.json
    step 0 20 a | merge
    same "$(owners)" labelled
}

@test "a capture without stacks merges too" {
    mkdir captures
    graph 10 aten::mm:a aten::mm:b >captures/eight.json
    step 0 8 a b | merge
    same "$(owners)" 'aten::mm aten::mm'
}

@test "the index is believed, only what is needed is read, and nothing is written" {
    capture any listed:a
    echo 'no trace' >captures/unneeded.json
    echo '[{"file": "any.json", "batch_size": 64, "mode": "FULL"},
           {"file": "unneeded.json", "batch_size": 128, "mode": "FULL"}]' >captures/execution_details.json
    step 0 40 a | merge
    same "$(owners)" listed
    [ ! -s warnings ]
    rm captures/execution_details.json captures/unneeded.json
    step 0 8 a | merge
    same "$(ls -A captures)" any.json
}

@test "bad entries and missing or unreadable captures spoil only their steps" {
    capture good good:a
    echo 'no trace' >captures/broken.json
    echo '[{"file": "gone.json", "batch_size": 4, "mode": "FULL"}, 7,
           {"file": "broken.json", "batch_size": 6, "mode": "FULL"},
           {"file": "good.json", "batch_size": null, "mode": "FULL"},
           {"file": "good.json", "batch_size": 7, "mode": "NONE"},
           {"file": "good.json", "batch_size": 8, "mode": "FULL"}]' >captures/execution_details.json
    { step 0 3 a && step 200 5 a && step 400 7 a && step 600 8; } | merge
    same "$(owners)" '- - good'
    contains "$(<warnings)" 'passed over (4 captures; first: gone.json)'
    contains "$(<warnings)" 'missing or unreadable were left unmerged (2 steps'
    contains "$(<warnings)" 'with no GPU event were left unmerged (1 replay'
}

@test "SGLang's folder is found, and a step takes the target model's capture of its rank and requests" {
    capture DecodeCudaGraphRunner_bs_4_rank0 other_rank:gemm
    capture DecodeCudaGraphRunner_bs_4_rank1 right:gemm
    capture DecodeCudaGraphRunner_bs_16_rank1 by_tokens:gemm
    SIZE=4 capture EAGLEDraftCudaGraphRunner_bs_4_rank1 draft:gemm
    mv captures graph_capture_profile
    { event range 0 100 'step[VERIFY bs=3 g_sq=12 g_sqsq=48 g_sqsk=400 g_sk=100 forward_id=7]' && replay 10 gemm; } |
        sed 's/\t0\t/\t1\t/' >17.5-TP-1.trace.json
    same "$(tl-sum --by op 17.5-TP-1.trace.json | columns sum op | grep -v idle)" right
}

@test "the index cannot name a file outside its folder" {
    capture any outside:a
    mv captures/any.json .
    echo '[{"file": "../any.json", "batch_size": 64, "mode": "FULL"}]' >captures/execution_details.json
    step 0 40 a | merge
    same "$(owners)" -
}

@test "no folder, an empty one and an index that is no list are errors" {
    step 0 8 a >trace
    run -1 tl-tree --capture captures trace
    contains "$output" 'captures: this is not a folder'
    mkdir captures
    run -1 tl-tree --capture captures trace
    contains "$output" 'the folder has no capture trace'
    echo '{"file": ' >captures/execution_details.json
    run -1 tl-tree --capture captures trace
    contains "$output" 'execution_details.json: this is no JSON list'
}

@test "a large graft leaves out idle frames, but not their uids" {
    capture eight aten::mm:gemm
    event py 12 2 'idle.py(1): wait' >>captures/eight.json
    step 0 8 gemm | merge
    same "$(grep -c idle.py merged)" 1
    awk -v line="$(event py 12 2 'idle.py(1): wait')" 'BEGIN { for (i = 0; i < 20000; i++) print line }' \
        >>captures/eight.json
    step 0 8 gemm | merge
    same "$(cut -f3,9 merged | grep 'idle\|aten::mm')" $'20005\taten::mm'
    grep -q $'^#meta\t0\tnext_uid=20007$' merged
}

@test "a merged tree splits into streams, grafts and all" {
    capture eight aten::mm:gemm
    { step 0 8 gemm && step 200 8 gemm; } | merge
    tl-split --steps 1 --format stream -d out merged
    same "$(tl-tree out/*.tl.gz | outline | paste -sd ,)" 'hipGraphLaunch, CaptureRoot,  aten::mm,   hipLaunchKernel,    gemm'
    run -1 tl-split --steps 1 -d out merged
    contains "$output" 'cannot hold grafted captures'
}

@test "tl-report finds the captures beside a serving trace, and adds the sheets per phase" {
    capture eight aten::mm:gemm
    mv captures capture_traces
    step 0 8 gemm >trace.tl
    tl-report -o report.xlsx trace.tl
    tl-parse report.xlsx >sheets
    same "$(columns GEMM name <sheets) $(columns phase_decode category tokens <sheets)" 'aten::mm GEMM|8'
}

@test "real merges keep every GPU event and the busy time" {
    needs_corpus
    for run in sglang_decode vllm_decode_full vllm_prefilldecode_piecewise; do
        ln -sfn "$TRACES/inference/$run/capture_traces" captures
        tl-parse --frames "$TRACES/inference/$run"/*.json.gz | merge
        grep -q CaptureRoot merged
    done
}

@test "a captured op that crosses the end of a frame is grafted like the others" {
    needs_corpus
    run=$TRACES/inference/vllm_prefilldecode_piecewise
    tl-tree --pseudo-ops --capture "$run/capture_traces" "$run/graph_execution.json.gz" >merged
    same "$(grep -c 'AOTDispatcher Runtime Wrapper Prologue' merged)" 25
    same "$(awk -F'\t' '$9 ~ /^pseudo_op::/ && !seen[$9]++ { print $3 }' merged | paste -sd ' ')" '125346 125347 125348'
    TraceLens_generate_perf_report_pytorch_inference --profile_json_path "$run/graph_execution.json.gz" \
        --capture_folder "$run/capture_traces" --enable_pseudo_ops --output_csvs_dir sheets
    same "$(python3 -c 'import csv, sys
print(*(row["ex_UID"] for row in csv.DictReader(sys.stdin) if row["name"].startswith("aten::index->")))' \
        <sheets/unified_perf_summary.csv)" 125418
}

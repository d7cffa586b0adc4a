#!/usr/bin/env bats
# Runs what tl-replay writes, on the PyTorch of TL_TEST_PYTHON. `make test-replay` provides one.

load helpers
load replay

# replay SCRIPT [OPTION]...
replay() {
    "$PYTHON" "$1" --device cpu --warmup 0 --iterations 1 "${@:2}"
}

# Checks that at least so many of a trace's ops run, and that each of the others says why.
replays_at_least() {
    tl-replay -d bundle "$TRACES/pytorch/$1.json.gz"
    run -1 replay bundle/batched_replay.py bundle/event_replay_ir.json
    contains "$output" "Attempted replays: $3"
    local ran
    ran=$(grep -c '^  Time in trace: .* on the GPU' <<<"$output")
    echo "# $1: $ran of $3" >&3
    ((ran >= $2))
    same "$(grep -c '^  Error: [a-zA-Z ]*: .' <<<"$output")" $(($3 - ran))
}

@test "ops of every kind of argument run" {
    needs_python torch
    {
        op aten::index_select '[[9,4],[],[3]]' '["c10::BFloat16","Scalar","long int"]' '' '["","0",""]'
        op aten::all '[[3]]' '["bool"]'
        op aten::add '[[2,3],[2,3],[]]' '["int","int","Scalar"]' '[[0,1],[3,1],[]]' '["","","1"]'
        op aten::gelu '[[5],[]]' '["float",""]'
        op aten::t '[[2,3]]' '["c10::Float8_e4m3fn"]'
        op aten::argmax '[[2,3],[],[]]' '["float","Scalar","Scalar"]' '' '["","1","True"]'
        op aten::sum '[[2,0],[],[],[]]' '["double","ScalarList","Scalar",""]' '' '["","[]","False",""]'
        op aten::fill_ '[[2],[]]' '["bool","Scalar"]' '' '["","True"]'
        op aten::cat '[[[1,4],[2,4]],[]]' '["TensorList","Scalar"]' '[[[4,1],[4,1]],[]]' '["","0"]'
        op aten::mul '[[2],[]]' '["c10::Half","double"]'
        op aten::masked_fill '[[2],[2],[]]' '["float","bool","Scalar"]' '' '["","","-inf"]'
        op aten::zeros '[[],[],[],[],[]]' '["ScalarList","Scalar","","",""]' '' '["[2, 3]","6","","",""]'
    } | tl-replay -o replay.py
    run -0 replay replay.py --verbose --write-ir ir.json
    contains "$output" 'Successful replays: 12'
    contains "$output" 'Result: shape [3, 4], torch.bfloat16, cpu'
    contains "$output" 'the dtype of tensors is not recorded; float is a guess'
    same "$(jq -c '.[2].replay_ir | [.list_pos_args[0].value, .list_kwargs[0].value]' ir.json)" \
        '[{"shape":[2,3],"dtype":"int","strides":[0,1],"init":"normal"},1]'
    same "$(jq '.[7].replay_ir.list_pos_args[0].value.init' ir.json)" null
    grep -v '"overload"' ir.json >tracelens.json
    run -0 replay replay.py tracelens.json
    contains "$output" 'Successful replays: 12'
}

@test "every op that fails says why, and the others still run" {
    needs_python torch
    {
        op "x'''; open('made', 'w') #\x1b[2J" '[]' '[]'
        op aten::relu '[[1],[1],[1],[1]]' '["float","float","float","float"]'
        op aten::cat '[[],[]]' '["TensorList","Scalar"]' '' '["","0"]'
        op c10d::allreduce_ '[]' '[]'
        op aten::mm '[[2,3],[4,5]]' '["float","float"]'
        op aten::relu '[[4]]' '["float"]'
    } | tl-replay -o replay.py
    run -1 replay replay.py
    same "$(grep '^  Error' <<<"$output" | cut -d: -f2)" ' no schema
 schema changed
 not recorded
 collective
 refused by PyTorch'
    contains "$output" 'Attempted replays: 6
Successful replays: 1
Errors encountered: 5'
    contains "$output" '\x1b[2J'
    [[ ! -e made ]]
    run -1 replay replay.py --stop-on-error
    contains "$output" 'Attempted replays: 1'
}

@test "the runner filters, limits, falls back to the CPU, and shows the time in the trace" {
    needs_python torch
    {
        op aten::relu '[[4]]' '["float"]'
        op aten::abs '[[4]]' '["float"]'
        op aten::abs '[[8]]' '["float"]'
    } | tl-replay -d bundle
    CUDA_VISIBLE_DEVICES='' run -0 "$PYTHON" bundle/batched_replay.py --op-filter abs \
        --op-limit 1 --max-seconds 0
    contains "$output" 'the ops run on the CPU'
    contains "$output" '[1/1] Replaying: aten::abs'
    contains "$output" 'timed 1 of 100 calls'
    for line in 'Average time taken' 'Time in trace' 'Count in workload' 'Est time in workload'; do
        contains "$output" "  $line: "
    done
}

@test "h100-bert" {
    needs_python torch
    needs_corpus
    replays_at_least h100-bert 15 16
}

@test "mi300-resnet-checkpoint" {
    needs_python torch
    needs_corpus
    replays_at_least mi300-resnet-checkpoint 98 126
}

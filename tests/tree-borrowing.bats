#!/usr/bin/env bats
# --shapes-from: an eager run lends its ops, modules and shapes to another.

load helpers
load kineto

# Two layers, each an aten::mm and an aten::relu.
eager() {
    for layer in 0 1; do
        local at=$((100 + 100 * layer))
        frame "nn.Module: Layer_$layer" "$at" 90
        op aten::mm $((at + 10)) 20 "$MM"
        launch $((2 * layer + 1)) $((at + 15)) gemm $((at + 1000)) 30
        op aten::relu $((at + 40)) 20
        launch $((2 * layer + 2)) $((at + 45)) relu $((at + 1040)) 10
    done
}

# replay ID START KERNEL...: a graph launch. A KERNEL may be followed by a colon and its args.
replay() {
    local at=$(($2 + 100)) kernel
    event cuda_runtime cudaGraphLaunch "$2" 5 "\"correlation\": $1"
    for kernel in "${@:3}"; do
        [[ $kernel == *:* ]] || kernel+=':"stream": 7'
        event kernel "${kernel%%:*}" $((at += 10)) 10 "\"correlation\": $1, ${kernel#*:}"
    done
}

# Each kernel of the tree on standard input, by start, with the op and the module above it.
owners() {
    awk -F'\t' '!/^#/ { path[$3] = ($1 == "api" ? "" : $9 " ") path[$4] }
        $1 == "kernel" { sub(/nn.Module: /, "", path[$3]); print $7, path[$3] }' | sort -n | cut -d' ' -f2- | sed 's/ $//'
}

LAYERS='gemm aten::mm Layer_0
relu aten::relu Layer_0
gemm aten::mm Layer_1
relu aten::relu Layer_1'

setup() {
    common_setup
    eager | trace >eager.json
}

@test "each replay gets the ops of the eager run, layer by layer" {
    { replay 1 100 gemm relu gemm relu && replay 2 500 gemm relu gemm relu; } | trace >graphs.json
    tl-tree --shapes-from eager.json graphs.json >tree
    same "$(owners <tree)" "$LAYERS"$'\n'"$LAYERS"
    same "$(tl-tree tree)" "$(cat tree)"
    same "$(tl-tree --shapes-from eager.json tree)" "$(cat tree)"
    same "$(tl-sum --by module tree | columns sum module | grep Layer | sort | xargs)" 'Layer_0 Layer_1'
    near "$(tl-sum --shapes-from eager.json --by op graphs.json | cell sum aten::mm gflops)" 0.000262144 1e-12
}

@test "the graphs of the layers take their turns" {
    { replay 1 100 gemm relu && replay 2 500 gemm relu; } | trace >graphs.json
    same "$(tl-tree --shapes-from eager.json graphs.json | owners)" "$LAYERS"
}

@test "graph node ids give the order of a graph whose kernels ran in another" {
    replay 1 100 'gemm:"graph node id": 3' 'gemm:"graph node id": 1' 'relu:"graph node id": 2' 'relu:"graph node id": 4' |
        trace >graphs.json
    same "$(tl-tree --shapes-from eager.json graphs.json | owners | cut -d' ' -f3 | xargs)" 'Layer_1 Layer_0 Layer_0 Layer_1'
}

@test "a kernel that the eager run lacks, or ran on another grid, gets nothing and is counted" {
    eager | sed '/"gemm"/s/"stream"/"grid": [4], &/' | trace >eager.json
    replay 1 100 'gemm:"grid": [4]' fused relu 'gemm:"grid": [8]' relu | trace >graphs.json
    tl-tree --shapes-from eager.json graphs.json >tree
    same "$(owners <tree | xargs)" 'gemm aten::mm Layer_0 fused relu aten::relu Layer_0 gemm relu aten::relu Layer_1'
    contains "$(grep eager-unmatched tree)" count=2
}

@test "an op that finds only some of its kernels is not lent" {
    { op aten::mm 100 20 "$MM" && launch 1 105 split 200 30 && launch 2 110 sum_up 230 2; } | trace >eager.json
    replay 1 100 sum_up | trace >graphs.json
    same "$(tl-tree --shapes-from eager.json graphs.json | owners)" sum_up
}

@test "a run without shapes, without ops or without calls gets what it lacks" {
    eager | grep -v python_function | sed 's/"Input Dims.*"float"]//' | trace >no_shapes.json
    eager | grep -v -e python_function -e cpu_op | trace >no_ops.json
    eager | grep '"kernel"' | trace >no_calls.json
    for each in no_shapes no_ops no_calls; do
        tl-tree --shapes-from eager.json $each.json >tree
        same "$(owners <tree)" "$LAYERS"
        same "$(grep -c 'aten::mm.*dims=\[\[32,64\]' tree)" 2
    done
}

@test "every program that offers --shapes-from or --kernel-rules reads the file" {
    local program option
    for program in tl-{advise,compare,diff,model,nccl,path,perf,report,sum,whatif}; do
        for option in shapes-from kernel-rules; do
            run -1 "$program" "--$option" missing.file "$SAMPLE" "$SAMPLE"
            contains "$output" missing.file
        done
    done
}

@test "an op that has only its dims gets its types, if the dims agree" {
    eager | sed 's/, "Input type.*"float"]//; 2s/\[32, 64]/[8, 64]/' | trace >dims.json
    same "$(tl-tree --shapes-from eager.json dims.json | grep -oP 'dims=\[\[\d+|types=' | xargs)" 'dims=[[8 dims=[[32 types='
}

@test "an eager run without shapes or stacks still lends its ops" {
    eager | grep -v python_function | sed 's/"Input Dims.*"float"]//' | trace >plain.json
    replay 1 100 gemm relu | trace >graphs.json
    same "$(tl-tree --shapes-from plain.json graphs.json | owners | xargs)" 'gemm aten::mm relu aten::relu'
}

@test "each copy of a backward op is linked to the forward op of its own step" {
    {
        op aten::mm 100 20 "$MM, \"Sequence number\": 5" && launch 1 105 forward 200 30
        op 'autograd::engine::evaluate_function: MmBackward0' 130 20 '"Sequence number": 5' 2
        launch 2 135 backward 230 30 7 2
    } | trace >eager.json
    { replay 1 100 forward backward && replay 2 500 forward backward; } | trace >graphs.json
    tl-tree --shapes-from eager.json graphs.json >tree
    same "$(grep -c fwd= tree)" 2
    same "$(grep -oP '\tfwd=\K\d+' tree)" "$(awk -F'\t' '$9 == "aten::mm" { print $3 }' tree)"
}

@test "a trace without ops cannot lend any" {
    replay 1 100 gemm | trace >graphs.json
    run -1 tl-tree --shapes-from graphs.json graphs.json
    contains "$output" 'graphs.json: no op of this trace launches GPU work'
}

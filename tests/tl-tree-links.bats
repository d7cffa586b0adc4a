#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load kineto

tree_of() {
    trace | tl-parse --frames | tl-tree
}

@test "events come depth first, each with its parent, span, op and GPU time" {
    same "$(small_trace | tl-tree | grep -v '^#' | cut -f1,3,4,9- | sed -E 's/\t(dims|types|corr|stream)=[^\t]*//g')" "$(tabs <<'END'
op|0|-|aten::mm|gpu=30.000|place=0|last=2
api|1|0|cudaLaunchKernel|gpu=30.000|place=1|last=2
kernel|2|1|gemm|op="aten::mm"|place=2|last=2
op|3|-|aten::relu|gpu=12.000|place=3|last=5
api|4|3|cudaLaunchKernel|gpu=12.000|place=4|last=5
kernel|5|4|relu|op="aten::relu"|place=5|last=5
END
)"
}

@test "of two ops that start together the longer is the parent, whatever the file's order" {
    same "$({ op child 0 2 && op parent 0 10 && launch 1 5 k 20 1; } | tree_of | parents)" \
        'parent< child<parent cudaLaunchKernel<parent k<cudaLaunchKernel'
}

@test "an op that starts just before another ends follows it, at the top level too" {
    same "$({ op a 0 10 && op b 9.5 10.5 && launch 1 12 k 30 1; } | tree_of | parents)" \
        'a< b< cudaLaunchKernel<b k<cudaLaunchKernel'
}

@test "an op that crosses further is left out of the tree, with a warning" {
    { op a 0 10 && op b 5 10 && launch 1 6 k 30 1; } | trace >t.json
    run --separate-stderr tl-tree t.json
    same "$(parents <<<"$output")" 'a< cudaLaunchKernel<a k<cudaLaunchKernel b<'
    contains "$stderr" 'cross the end of another were left out of the tree (1 op, 0.010 ms; first: event 1, b)'
}

@test "equal ends nest in exact time, and an empty op on an end lies outside" {
    same "$({ op a 1712195495519689.047 0.206 && op b 1712195495519689.1 0.153 && op c 1712195495519689.253 0; } |
        tree_of | parents)" 'a< b<a c<'
}

@test "a frame yields to an op that outlasts it" {
    same "$({ op outer 0 100 && frame f 1 10 && op inner 5 20 && launch 1 15 k 200 1; } | tree_of | parents)" \
        'outer< f<outer inner<outer cudaLaunchKernel<inner k<cudaLaunchKernel'
}

@test "frames never change which op owns a kernel, however they cross" {
    awk 'BEGIN {
        srand(7)
        for (i = 0; i < 6000; i++) {
            kind = i % 3 == 0 ? "op" : i % 3 == 1 ? "py" : "api"
            printf "%s\t0\t%d\t.\t1\t1\t%.3f\t%.3f\tn%d\tcorr=%d\n", kind, 2 * i, rand() * 4000, rand() * (kind == "api" ? 1 : 12), i, i
            if (kind == "api") printf "kernel\t0\t%d\t.\t0\t7\t%d\t1\tk\tcorr=%d\n", 2 * i + 1, 2 * i, i
        } }' >events.tl
    owners() { tl-tree | grep ^kernel | sed -E 's/\tplace=.*//' | sort; }
    same "$(owners <events.tl)" "$(grep -v ^py events.tl | owners)"
}

@test "a graph launch owns every event of its replay, with no flow" {
    { event cuda_driver cuGraphLaunch 0 5 '"correlation": 1'
        event kernel a 10 3 '"correlation": 1' && event kernel b 20 4 '"correlation": 1'; } | trace >t.json
    same "$(tl-perf t.json | cell kernel_summary graph 'Kernel duration (µs)_sum' | xargs)" '4.0 3.0'
    same "$(busy t.json)" 0.007
}

@test "of several calls with one correlation the latest before a kernel owns it; unlinked events come last" {
    same "$({ event kernel stray 0 1 '"correlation": 8' && event cuda_runtime firstLaunch 20 1 '"correlation": 1'
        event cuda_runtime second 10 1 '"correlation": 1' && event kernel k 30 1 '"correlation": 1'; } | tree_of | parents)" \
        'second< firstLaunch< k<firstLaunch stray<'
}

@test "a backward op names the latest forward op of its number on another thread" {
    { op aten::linear 0 10 '"Sequence number": 4' && op aten::addmm 1 5 '"Sequence number": 4'
        op 'autograd::engine::evaluate_function: AddmmBackward0' 50 10 '"Sequence number": 4' 2
        op AddmmBackward0 51 5 '"Sequence number": 4' 2; } | tree_of >t.tl
    same "$(grep -o $'^op\t0\t[0-9]*\t.*fwd=[0-9]*' t.tl | awk -F'\t' '{ print $3, $NF }')" '2 fwd=1'
}

@test "what runs under a checkpoint's recompute_fn is marked" {
    { frame 'torch/utils/checkpoint.py(1510): recompute_fn' 0 20 && op a 1 10 && launch 1 2 again 50 1
        op b 30 10 && launch 2 31 once 60 1; } | tree_of >t.tl
    same "$(grep recompute=true t.tl | cut -f1 | xargs)" 'py op api kernel'
}

@test "a kernel lies in the step of its launch" {
    { event user_annotation 'ProfilerStep#3' 0 10 && launch 1 5 late 15 1
        event user_annotation 'ProfilerStep#4' 10 10 && launch 2 11 next 17 1; } | tree_of >t.tl
    same "$(grep ^kernel t.tl | grep -o 'step=[0-9]*' | xargs)" 'step=3 step=4'
    contains "$(cat t.tl)" $'\tsteps=2'
}

@test "running it again changes nothing, and restores the order after a sort" {
    tl-tree --frames "$SAMPLE" >t.tl
    tl-tree t.tl | cmp - t.tl
    same "$(sort t.tl | tl-tree | grep -v '^#' | cksum)" "$(grep -v '^#' t.tl | cksum)"
}

@test "an inserted line becomes a node with a new uid; unknown kinds and tags pass" {
    { small_trace | tl-parse && tabs <<'END'
op|0|.|.|1|1|90|70|block|mine=1
novel|0|.|.|1|1|0|1|thing|x=[1]
END
    } | tl-tree >t.tl
    contains "$(parents <t.tl)" 'thing< block< aten::mm<block'
    contains "$(cat t.tl)" $'op\t0\t6\t-\t1\t1\t90.000\t70.000\tblock\tmine=1\tgpu=42.000'
    contains "$(cat t.tl)" $'novel\t0\t7\t-\t1\t1\t0.000\t1.000\tthing\tx=[1]\t'
}

@test "each rank of a stream becomes a source of its own" {
    small_trace >t.json
    tl-parse t.json t.json | grep -v '^#' | tl-tree >t.tl
    same "$(grep '^#tl' t.tl | cut -f3 | xargs)" '0 1'
    same "$(busy t.tl | xargs)" '0.042 0.042'
}

@test "--lean leaves out idle views and queries, and no op that has a model" {
    { op aten::linear 0 50 && op aten::t 1 5 && op aten::as_strided 2 1 && op aten::reshape 10 10 && op aten::copy_ 11 5
        op aten::empty 21 3 && event cuda_runtime cudaMalloc 22 1 && event cuda_runtime cudaGetDevice 25 1
        launch 1 30 k 100 1 && event cuda_runtime cudaDeviceSynchronize 40 1; } | trace >t.json
    same "$(tl-tree --lean t.json | grep -v '^#' | cut -f9 | xargs)" \
        'aten::linear aten::reshape aten::copy_ aten::empty cudaMalloc cudaLaunchKernel k cudaDeviceSynchronize'
    tl-model --list | grep -oE 'aten::[A-Za-z0-9_]+' | sort -u >modelled
    awk '{ printf "op\t0\t%d\t0\t1\t1\t%d\t1\t%s\n", NR, NR, $0 } END { print "op\t0\t0\t-\t1\t1\t0\t9999\troot" }' modelled >t.tl
    same "$(tl-tree --lean t.tl | cut -f9 | grep ^aten)" "$(cat modelled)"
}

@test "--lean changes no sheet of a real trace's report" {
    needs_corpus
    sheets() { tl-perf --layout standard --layout findings --layout pictures --enable-kernel-summary | rows | cksum; }
    for name in h100-qwen mi300-resnet-checkpoint recsys-train alexnet-sync mtia-inference; do
        tl-parse "$TRACES/pytorch/$name.json.gz" >t.tl
        same "$(tl-tree --lean t.tl | sheets)" "$(tl-tree t.tl | sheets)"
    done
}

@test "past --memory-limit lines wait on disk, with the same result and nothing left behind" {
    mkdir spill
    # An id of this size does not fit in its event's record.
    tl-parse --frames "$SAMPLE" | sed 's/\text=/&1000000000/' >t.tl
    TMPDIR=$PWD/spill tl-tree --memory-limit 1K t.tl | cmp - <(tl-tree t.tl)
    same "$(ls -A spill)" ''
    TMPDIR=$PWD/absent run -1 tl-tree --memory-limit 1K t.tl
    contains "$output" 'set TMPDIR'
}

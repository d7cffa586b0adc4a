#!/usr/bin/env bats
# tl-parse on JAX profiles. XLA's names hold dollar signs, which must stay as they are.
# shellcheck disable=SC2016

load helpers
load xplane/helpers

small() {
    xplane <<'END'
plane|0|/host:CPU
line|4294967305|py_xla_execute/-12|timestamp_ns: 1000
event|$train.py:3 step|0|100
event|train|1|90|step_num=4|_r=1
event|PjitFunction(f)|2|50
event|MemoryDeallocation|3|0|allocator_name=GPU_1_bfc|allocation_bytes=64|bytes_allocated=128
event|cuLaunchKernel|5|2|correlation_id=1
event|MemcpyH2D|8|2|correlation_id=2
plane|1|/device:GPU:1|core_count=132|compute_cap_major=9|compute_cap_minor=0|memory_size=1024
line|7|Stream #7(Compute,MemcpyH2D)|timestamp_ns: 2000
event|copy_fusion|20|10|correlation_id=1|kernel_details=regs:32 static_shared:16 dynamic_shared:8 grid:4,2,1 block:128,1,1
event|MemcpyH2D|31|1.5|correlation_id=2|memcpy_details=kind_src:pinned size:4096 dest:1
event|Memset|33|1
line|8|CUPTI overhead
event|Buffer Flush|0|500
plane|0|/device:GPU:0
plane|0|Task Environment|profile_start_time=1700000000000000000
END
}

# product RESULT OPERANDS CONFIG: a library call that contracts dimension 1 with dimension 0.
product() {
    local numbers='"dot_dimension_numbers":{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["0"]}'
    one_kernel gemm "hlo|it|custom-call|($1,s8[64])|$2|target: '__cublas\$lt\$matmul' config: '{\"gemm_backend_config\":{$3,$numbers}}'" |
        tl-parse | tags kernel param.B param.M param.N param.K param.bias flops moved param.dtype_A_B
}

# groups FIELDS [OPCODE]
groups() {
    one_kernel ncclKernel "hlo|it|${2:-all-reduce}|f32[8]|f32[8]|$1" | tl-parse | tags kernel replica_groups
}

@test "a profile becomes the events of a PyTorch trace, numbered by process, thread and start" {
    small >host1.xplane.pb
    same "$(tl-parse --frames --memory host1.xplane.pb | grep -v '^#' | sort -n -k3 | cut -f1,5-9)" "$(tabs <<'END'
kernel|2|7|22.000|10.000|copy_fusion
memcpy|2|7|33.000|1.500|MemcpyH2D
memset|2|7|35.000|1.000|Memset
gpurange|2|8|0.000|500.000|Buffer Flush
py|701|9|1.000|100.000|$train.py:3 step
range|701|9|2.000|90.000|ProfilerStep#4
op|701|9|3.000|50.000|PjitFunction(f)
mem|701|9|4.000|0.000|MemoryDeallocation
api|701|9|6.000|2.000|cuLaunchKernel
api|701|9|9.000|2.000|MemcpyH2D
END
    )"
    same "$(tl-parse host1.xplane.pb | grep -c -e ^py -e ^mem$'\t' -e _r=)" 0
}

@test "details become the usual tags, and planes and lines become facts" {
    small >host1.xplane.pb
    tl-parse --memory host1.xplane.pb >events
    same "$(tags mem Bytes 'Total Allocated' 'Device Id' <events)" '-64|128|1'
    same "$(tags kernel corr stream device grid block 'registers per thread' 'shared memory' <events)" \
        '1|7|1|[4,2,1]|[128,1,1]|32|24'
    same "$(tags memcpy corr bytes <events)" '2|4096'
    same "$(tags '#device' id numSms computeMajor totalGlobalMem <events)" $'0|||\n1|132|9|1024'
    same "$(tags '#process' pid name <events)" $'2|"host1 /device:GPU:1"\n701|"host1 /host:CPU"'
    same "$(tags '#thread' tid name <events | tail -1)" '9|"py_xla_execute"'
    contains "$(cat events)" base_time=1700000000000000000
}

@test "a profile is known by its content, compressed or in a pipe" {
    small >profile
    same "$(gzip <profile | tl-parse | grep -v '^#')" "$(tl-parse profile | grep -v '^#')"
}

@test "names are display names, an event's stats override its metadata's, and totals are no events" {
    xplane <<'END' | tl-parse >events
plane|0|/device:GPU:0|long=1
line|3|Stream #3|display_id: 5 display_name: "Shown" timestamp_ns: 1700000000000000000
text|events { metadata_id: 9 offset_ps: 1499 duration_ps: 2000 stats { metadata_id: 1 signed: -2 } }
text|events { metadata_id: 9 num_occurrences: 3 duration_ps: 5000 }
text|} event_metadata { key: 9 value { name: "k" display_name: "a\tb" stats { metadata_id: 1 number: 0.5 } }
plane|0|Task Environment|profile_start_time=1700000000000000000
END
    same "$(grep -v '^#' events | cut -f6-9)" "$(tabs <<<'5|1700000000000000.001|0.002|a\tb')"
    same "$(tags kernel long <events)" -2
    same "$(tags '#thread' name <events)" '"Shown"'
    run ! grep base_time events
}

@test "an event's program is found by its id, and by its name only if that is unique" {
    same "$(xplane <<'END' | tl-parse | tags kernel operands
plane|0|/host:metadata
program|jit_f(0)
computation|1
hlo|it|negate|f32[2]|f32[2]{0}
program|jit_f(18446744073709551615)
computation|1
hlo|it|negate|f32[3]|f32[3]{0}
program|jit_g(5)
computation|1
hlo|it|while|(s32[],(f32[4]{0},pred[]))|(s32[],(f32[4]{0},pred[]))
plane|0|/device:GPU:0
line|7|Stream #7
event|k|1|1|hlo_op=it|hlo_module=jit_f|program_id=18446744073709551615
event|k|2|1|hlo_op=it|hlo_module=jit_f|program_id=0
event|k|3|1|hlo_op=it|hlo_module=jit_f
event|k|4|1|hlo_op=it|hlo_module=jit_g
END
    )" $'["f32[3]{0}"]\n["f32[2]{0}"]\n\n["(s32[],(f32[4]{0},pred[]))"]'
}

@test "operands of every type count, and the metadata is whole" {
    one_kernel k 'hlo|it|map|f32[4]|s64[4] pred[2] f8e5m2[3] s4[5] f32[]|metadata { op_name: "jvp(bsd,de->bse)/dot" source_file: "a.py" source_line: 7 }' |
        tl-parse >events
    same "$(tags kernel dims types input_bytes <events)" '[[4],[2],[3],[5],[]]|["s64","pred","f8e5m2","s4","f32"]|40'
    same "$(tags kernel metadata <events)" '"op_name=\"jvp(bsd,de->bse)/dot\" source_file=\"a.py\" source_line=7"'
}

@test "a library product counts its added matrix or bias, and each operand at its own type" {
    same "$(product 'f32[4,4]{1,0}' 'f32[4,4] f32[4,4]' '"beta":1')" '1|4|4|4|true|144|256|["f32","f32"]'
    same "$(product 'bf16[2,8]{1,0}' 'f8e4m3fn[2,4] f8e5m2[4,8]' '"beta":0,"epilogue":"BIAS_GELU"')" \
        '1|2|8|4|true|144|88|["fp8","fp8"]'
    same "$(product 'f16[2,8]{0,1}' 'f16[2,4] f16[4,8]' '"epilogue":"DEFAULT"')" '1|8|2|4|false|128|112|["f16","f16"]'
    same "$(product 'f32[4]' 'f32[4] f32[4]' '"beta":0')" '|||||||'
}

@test "a payload stands for the backend configuration" {
    local numbers='{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["1"]}'
    same "$(MODULE="payloads: '' payloads: '{\"gemm_backend_config\":{\"dot_dimension_numbers\":$numbers}}'" \
        one_kernel gemm 'hlo|it|custom-call|f32[2,5]|f32[2,3] f32[5,3]|target: "__cublas$gemm" config: "{}" payload { index: 1 }' |
        tl-parse | tags kernel flops)" 60
}

@test "a fusion is its one dot, or its arithmetic if it uses all of its operands" {
    local dot='dot|f32[3,2,8]|bf16[2,3,4] bf16[3,4,8]|dot { lhs_contracting: 2 rhs_contracting: 1 lhs_batch: 1 rhs_batch: 0 }'
    fused() {
        one_kernel k "$@" 'computation|2' 'hlo|it|fusion|f32[4]|f32[4,8]|calls: 1' | tl-parse |
            tags kernel category flops moved
    }
    same "$(fused "hlo|a|$dot")" '"GEMM"|384|432'
    same "$(fused "hlo|a|$dot" "hlo|b|$dot")" '||'
    same "$(fused 'hlo|a|tanh|f32[4,8]|f32[4,8]' 'hlo|b|reduce|f32[4]|f32[4,8] f32[]')" '"reduce"|64|144'
    same "$(fused 'hlo|a|dynamic-slice|f32[4]|f32[4,8]')" '"elementwise"||'
}

@test "each convolution call is charged for its own gradient, in any layout" {
    convolution() {
        one_kernel k "hlo|it|custom-call|($2,u8[0])|$3|target: '__cudnn\$conv$1' convolution { output_feature: ${4:-0} }" |
            tl-parse | tags kernel category flops moved param.filter_shape
    }
    local x='f32[2,8,16,16]' w='f32[12,8,3,3]' y='f32[2,12,16,16]'
    same "$(convolution Forward "$y" "$x $w")" '"CONV_fwd"|884736|44416|[12,8,3,3]'
    same "$(convolution BackwardInput "$x" "$y $w")" '"CONV_bwd"|884736|44416|[12,8,3,3]'
    same "$(convolution BackwardFilter "$w" "$x $y")" '"CONV_bwd"|884736|44416|[12,8,3,3]'
    same "$(convolution BiasActivationForward "$y" "$x $w f32[12]")" '"CONV_fwd"|890880|44464|[12,8,3,3]'
    same "$(convolution Forward 'f32[2,16,16,12]' 'f32[2,16,16,8] f32[3,3,4,12]' 3)" '"CONV_fwd"|442368|42688|[3,3,4,12]'
}

@test "attention reads Q, K and V apart or packed, and a causal mask halves it" {
    attention() {
        one_kernel k "hlo|it|custom-call|(bf16[1])|$2 bf16[0]|target: 'te_fused_attn_$1_ffi' config: '{mask_type = $3 : i64}'" |
            tl-parse | tags kernel param.H_KV param.causal flops moved
    }
    local q='bf16[2,8,4,16]' k='bf16[2,8,2,16]'
    same "$(attention forward "$q $k $k" 0)" '2|false|32768|6144'
    same "$(attention forward "$q bf16[2,8,2,2,16] bf16[0]" 2)" '2|true|16384|6144'
    same "$(attention forward 'bf16[2,8,3,4,16] bf16[0] bf16[0]' 1)" '4|false|32768|8192'
    same "$(attention backward "$q $k $k" 0)" '2|false|82432|10240'
}

@test "replica groups are read from lists, iotas, meshes and pairs" {
    local mesh='axes { size: 2 } axes { size: 4 }'
    same "$(groups 'groups { ids: [0, 1] } groups { ids: [2, 3] }')" '[[0,1],[2,3]]'
    same "$(groups 'iota { count: 4 size: 2 dims: [2, 4] permutation: [1, 0] }')" '[[0,4],[1,5],[2,6],[3,7]]'
    same "$(groups 'device_list { iota { count: 2 size: 2 dims: 4 permutation: 0 } }')" '[[0,1],[2,3]]'
    same "$(groups "mesh_axes { mesh { $mesh } axes { index: 0 } }")" '[[0,4],[1,5],[2,6],[3,7]]'
    same "$(groups "mesh_axes { mesh { $mesh } axes { index: 1 } axes { index: 0 } }")" '[[0,4,1,5,2,6,3,7]]'
    same "$(groups "mesh_axes { mesh { $mesh } axes { index: 1 part { pre_size: 1 size: 2 } } }")" '[[0,2],[1,3],[4,6],[5,7]]'
    same "$(groups "mesh_axes { mesh { $mesh device_ids: [7, 6, 5, 4, 3, 2, 1, 0] } axes { index: 1 } }")" '[[7,6,5,4],[3,2,1,0]]'
    same "$(groups "mesh_axes { mesh { $mesh iota { dims: [4, 2] permutation: [1, 0] } } axes { index: 1 } }")" '[[0,2,4,6],[1,3,5,7]]'
    same "$(groups 'pairs { target: 1 } pairs { source: 1 }' collective-permute-start)" '[[0,1],[1,0]]'
    same "$(groups '')" '[[0]]'
}

@test "a device assignment turns ids into devices" {
    export MODULE='assignment { partitions { ids: [10, 12] } partitions { ids: [11, 13] } }'
    same "$(groups 'channel: 1 global_ids: true groups { ids: [0, 1] } groups { ids: [2, 3] }')" '[[10,11],[12,13]]'
    same "$(groups 'channel: 1 global_ids: true')" '[[10,11,12,13]]'
    same "$(groups 'groups { ids: [0, 1] }')" '[[10,12],[11,13]]'
    same "$(groups 'channel: 1 groups { ids: [0, 1] }' all-to-all)" '[[10,11],[12,13]]'
}

@test "groups that make no sense, or would fill the memory, are left out" {
    same "$(groups 'iota { count: 1 size: 4000000000 dims: 4000000000 }')" '[]'
    same "$(groups 'iota { count: 2 size: 2 dims: [2, 2] permutation: [1, 1] }')" '[]'
    same "$(groups 'mesh_axes { mesh { axes { size: 4 } } axes { index: 3 } }')" '[]'
}

@test "each execution of an instruction becomes an op around its launches" {
    xplane <<'END' | tl-tree >events
plane|0|/device:GPU:0
line|7|Stream #7
event|b|23|1|correlation_id=4|hlo_op=conv.1.0
event|a|20|1|correlation_id=1|hlo_op=conv.1.0
event|b|21|1|correlation_id=2|hlo_op=conv.1.0
event|a|22|1|correlation_id=3|hlo_op=conv.1.0
plane|0|/host:CPU
line|1|Host Threads/1
event|launch|1|1|correlation_id=1
event|launch|3|1|correlation_id=2
event|launch|5|1|correlation_id=3
event|launch|7|1|correlation_id=4
END
    same "$(grep ^op events | cut -f7-9)" "$(tabs <<<$'1.000|3.000|conv\n5.000|3.000|conv')"
    same "$(grep -v '^#' events | cut -f9 | xargs)" 'conv launch a launch b conv launch a launch b'
}

@test "the instructions of a graph become ops below its one launch" {
    same "$(xplane <<'END' | tl-tree | grep -v '^#' | cut -f9 | xargs
plane|0|/device:GPU:0
line|7|Stream #7
event|a|20|1|correlation_id=1|hlo_op=add.1
event|b|21|1|correlation_id=1|hlo_op=dot.2
line|8|Stream #8
event|c|20|1|correlation_id=1|hlo_op=exp.3
plane|0|/host:CPU
line|1|python
event|cuGraphLaunch|1|5|correlation_id=1
END
    )" 'cuGraphLaunch add a dot b exp c'
}

@test "a run too long to hold is still cut into whole executions" {
    awk 'BEGIN {
        print "plane|0|/device:GPU:0\nline|7|Stream #7"
        for (i = 0; i < 18000; i++) print "event|k" i % 3 "|" i "|1|correlation_id=" i "|hlo_op=it|n=" i
        print "plane|0|/host:CPU\nline|1|python"
        for (i = 0; i < 18000; i++) print "event|launch|" i "|1|correlation_id=" i
    }' | xplane | tl-parse >events
    same "$(grep ^op events | cut -f8 | uniq -c | xargs)" '6000 3.000'
    same "$(tags kernel corr n <events | awk -F'|' '$1 == $2' | wc -l)" 18000
}

@test "events too unlike to remember are the same for any number of threads" {
    awk 'BEGIN {
        for (text = "x"; length(text) < 4000;) text = text text
        print "plane|0|/device:GPU:0\nline|7|Stream #7"
        for (i = 0; i < 6000; i++) print "event|k|" i "|1|correlation_id=" i * 1000 "|hlo_op=it|note=" i text
        print "plane|0|/host:CPU\nline|1|python"
        for (i = 0; i < 6000; i++) print "event|launch|" i "|1|correlation_id=" i * 1000
    }' | xplane >profile
    tl-parse --threads 1 profile >one.tl
    same "$(grep -c ^kernel one.tl) $(grep -c ^op one.tl)" '6000 6000'
    tl-parse --threads 2 profile | cmp - one.tl
}

@test "a launch is found among half a million that repeat their ids" {
    printf 'plane|0|/host:CPU\nline|1|python\nevent|launch|1|1|correlation_id=1\n' | xplane >other
    awk 'BEGIN {
        print "plane|0|/host:CPU\nline|2|python"
        for (i = 2; i < 5000; i++) print "event|launch|" i "|1|correlation_id=" i
    }' | xplane >filler
    printf 'plane|0|/device:GPU:0\nline|7|Stream #7\nevent|k|9|1|correlation_id=1|hlo_op=it\n' | xplane >gpu
    for _ in {1..110}; do cat filler; done | cat other - gpu >profile
    same "$(tl-parse --only op profile | grep ^op | cut -f6-9)" "$(tabs <<<'1|1.000|1.000|it')"
}

@test "a cut profile gives its complete planes with a warning, or else an error with the offset" {
    small >whole
    head -c "$(($(wc -c <whole) - 150))" whole >cut.pb
    run --separate-stderr tl-parse cut.pb
    same "$status" 0
    contains "$output" cuLaunchKernel
    contains "${stderr?}" truncated
    run ! tl-parse --strict cut.pb
    head -c 60 whole >cut.pb
    run -1 tl-parse -o events cut.pb
    contains "$output" 'cut.pb:byte 0: the profile is truncated or corrupt'
    [[ ! -e events ]]
}

@test "corrupt bytes, huge lengths and impossible events are counted, and the rest is kept" {
    small >whole
    for tail in '\x07junk' '\x0a\xff\xff\xff\xff\xff\xff\xff\xff\x7f'; do
        run --separate-stderr tl-parse < <(cat whole; printf '%b' "$tail")
        contains "$output" copy_fusion
        contains "${stderr?}" "at byte $(wc -c <whole)"
    done
    run --separate-stderr tl-parse < <(xplane <<'END'
text|warnings: "dropped 5 events"
plane|0|/device:GPU:0
line|7|Stream #7
event|good|1|1
event|bad|2|-1
text|events { metadata_id: 99 }
END
    )
    same "$(grep ^kernel <<<"$output" | cut -f9)" good
    same "$(tags '#warning' code <<<"$output" | xargs)" 'profiler garbled bad-duration'
    contains "$stderr" 'dropped 5 events'
}

@test "a profile cut anywhere is read or refused, with a message" {
    xplane <"$ROOT/tests/xplane/seed.txt" >whole
    tl-parse --strict whole >events
    for ((size = 30; size < $(wc -c <whole); size += 97)); do
        head -c "$size" whole >cut.pb
        run --separate-stderr tl-parse cut.pb
        ((status <= 1))
        contains "${stderr?}" truncated
    done
}

@test "JAX's trace JSON gives the same events, without the HLO" {
    cp "$ROOT/tests/xplane/host.trace.json" .
    same "$(tl-tree host.trace.json | grep -v '^#' | cut -f1,7-9)" "$(tabs <<'END'
gpurange|20.500|10.000|add.1
op|5.000|2.000|add
api|5.000|2.000|k
kernel|20.500|10.000|k
END
    )"
    same "$(sed 's/id":[0-9][0-9]*/&.0/g' host.trace.json | tl-parse)" "$(tl-parse <host.trace.json)"
    run --separate-stderr tl-parse < <(head -c -30 host.trace.json)
    contains "$output" kernel
    contains "${stderr?}" truncated
}

@test "every real profile gives all of its events" {
    needs_corpus
    for each in conv-jax06:6024 conv-jax08:3650 gemm:3782 elementwise:4623 te-attention:1992 \
        v100-tensorflow:23128 tpu-v6e:26723 captured-cpu:693; do
        same "$(tl-parse --frames --memory "$TRACES/jax/${each%:*}.xplane.pb" | grep -vc -e '^#' -e cat=hlo)" "${each#*:}"
    done
    same "$(tl-parse --frames "$TRACES/jax/captured-cpu.trace.json.gz" | grep -v '^#' | cut -f1-9)" \
        "$(tl-parse --frames "$TRACES/jax/captured-cpu.xplane.pb" | grep -v '^#' | cut -f1-9)"
    same "$(tl-parse "$TRACES/jax/captured-cpu.xplane.pb" | tags op collective | grep . | sort -u | xargs)" \
        'all-gather all-reduce all-to-all collective-permute reduce-scatter'
}

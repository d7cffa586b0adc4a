#!/usr/bin/env bats

load helpers
load call-trees

# Each GPU event of a.tl and b.tl with its side and its LCA.
lcas() {
    tl-diff a.tl b.tl 2>/dev/null | columns diff_stats name source lowest_common_ancestor_name
}

time_of() {
    columns diff_stats source kernel_time | awk -F'|' -v side="$1" '$1 == side {t += $2} END {print t}'
}

@test "the difference adds up, and shows what a small total hides" {
    pair 'aten::mm[ gemm=100 ] +10 aten::add[ add=100 ] aten::mul[ mul=40 ]' \
        'aten::mm[ gemm=160 ] +15 aten::add[ add=50 ] aten::mul[ mul=20 ]'
    tl-diff a.tl b.tl >diff.tl
    same "$(columns diff_waterfall part trace1_us trace2_us delta_us <diff.tl)" "\
total|250.0|245.0|-5.0
elementwise|140.0|70.0|-70.0
GEMM|100.0|160.0|60.0
idle|10.0|15.0|5.0"
    same "$(columns diff_ops name part delta_us <diff.tl)" "\
aten::mm|GEMM|60.0
aten::add|elementwise|-50.0
aten::mul|elementwise|-20.0"
    contains "$(columns answer answer <diff.tl)" \
        'opposite effects: elementwise -70.00 µs, GEMM +60.00 µs, idle +5.00 µs.'
}

@test "exposed collectives are a part, and kernels that overlap share their time" {
    tree 'aten::mm[ gemm=100 ] aten::add[ add=50 ] all_reduce[ ncclKernel=30 ]' >a.tl
    awk 'BEGIN {FS = OFS = "\t"} $9 == "add" {$6 = 8; $7 = "1000080.000"} 1' a.tl >b.tl
    tl-diff a.tl b.tl >diff.tl
    same "$(cell diff_waterfall communication trace2_us <diff.tl)" 30.0
    same "$(cell diff_waterfall GEMM delta_us <diff.tl)" -10.0
    same "$(cell diff_waterfall elementwise delta_us <diff.tl)" -10.0
    same "$(cell diff_waterfall idle delta_us <diff.tl)" 20.0
}

@test "the kernels of a graph replay are named, not its launch" {
    pair 'cudaGraphLaunch[ x=5 y=2 ]' 'cudaGraphLaunch[ x=5 y=9 ]'
    same "$(tl-diff a.tl b.tl | columns diff_ops name delta_us)" 'y|7.0'
}

@test "--by splits the change in step time, the largest first" {
    pair 'ProfilerStep#1[ gemm=9 ] ProfilerStep#2[ gemm=5 relu=4 ] ProfilerStep#3[ gemm=7 relu=4 ]' \
        'ProfilerStep#1[ gemm=9 ] ProfilerStep#2[ gemm=7 softmax=8 ]'
    same "$(tl-diff --by work a.tl b.tl | columns diff_sum work delta_us trace{1,2}_count)" "\
reduce|8.0|0|1
elementwise|-4.0|1|0
GEMM|1.0|1|1"
    same "$(tl-diff a.tl b.tl | cell diff_waterfall total delta_us)" 5.0
    run -2 tl-diff --by nothing a.tl b.tl
}

@test "a trace without steps is compared with the whole of the other" {
    pair 'ProfilerStep#1[ gemm=9 ] ProfilerStep#2[ gemm=5 ]' 'gemm=20'
    tl-diff a.tl b.tl >diff.tl
    same "$(cell diff_waterfall GEMM delta_us <diff.tl)" 6.0
    contains "$(cat diff.tl)" 'These are whole traces, since trace2 has no steps'
}

@test "--by layer pairs kernels by position and kind, and names what stands out" {
    local first='a_gemm=10 copy_kernel=2 flash_fwd=5 rms_norm=1' second='b_gemm=6 fmha=5 layer_norm=1'
    pair "ProfilerStep#1[ $first $first $first $first ]" \
        "ProfilerStep#1[ $second $second ${second/=5/=25} $second ]"
    tl-diff --by layer a.tl b.tl >diff.tl
    same "$(columns diff_layer position trace{1,2}_kernel delta_us <diff.tl)" "\
2|flash_fwd|fmha|20.0
0|a_gemm|b_gemm|-16.0
1|copy_kernel||-8.0
3|rms_norm|layer_norm|0.0"
    contains "$(cat diff.tl)" 'changes by -6.00 µs. What stands out: layer 2 +14.00 µs.'
    contains "$(cat diff.tl)" 'Only trace1 runs 4 × copy_kernel (8.00 µs).'
}

@test "fills do not part a layer's kernels, nor does where its layers begin" {
    local first='Memset=1 a_gemm=2 Memset=1 a_gemm=2 flash_fwd=5 rms_norm=1'
    local second='rms_norm=1 b_gemm=3 b_gemm=3 flash_fwd=5'
    pair "ProfilerStep#1[ $first $first $first ]" "ProfilerStep#1[ $second $second $second ]"
    same "$(tl-diff --by layer a.tl b.tl | columns diff_layer trace{1,2}_kernel | sort -u)" "\
Memset|
a_gemm|b_gemm
flash_fwd|flash_fwd
rms_norm|rms_norm"
}

@test "two vendors' layers, on one screen" {
    needs_corpus
    run -0 at_terminal "tl-diff --by layer,work $TRACES/inference/sglang-moe-{mi300,b300}.json.gz"
    contains "$output" 'attention -622.50 µs'
    contains "$output" 'kernel_moe_gemm (MoE) -2.48 ms'
    contains "$output" 'Only trace1 runs 96 × direct_copy_kernel_cuda'
    ((${#lines[@]} < 40))
}

@test "a terminal gets the answer first, and no long sheet" {
    pair 'aten::mm[ gemm=100 ]' 'aten::mm[ gemm=150 ]'
    run -0 at_terminal 'tl-diff a.tl b.tl'
    contains "${lines[0]}" 'trace2 (b.tl) takes 50.00 µs (50.0%) more than trace1 (a.tl)'
    contains "$output" diff_waterfall
    [[ $output != *diff_stats* ]]
}

@test "a trace against itself shows no difference, in the usual format" {
    tl-diff "$SAMPLE" "$SAMPLE" >diff.tl
    same "$(columns diff_waterfall delta_us <diff.tl | sort -u)" 0.0
    same "$(columns diff_points count <diff.tl)$(columns diff_ops name <diff.tl)" ''
    same "$(time_of trace1 <diff.tl)" "$(time_of trace2 <diff.tl)"
    contains "$(cat diff.tl)" 'The call trees show no difference.'
    same "$(tl-perf --against "$SAMPLE" "$SAMPLE" |
        columns unified_perf_summary 'speedup (trace2/trace1)' | grep . | sort -u)" 1.0
}

@test "roots pair by name when their counts differ" {
    pair 'mm[ gemm=5 ] relu[ max=1 ]' 'empty[ ] mm[ gemm=5 ] relu[ max=1 ]'
    same "$(tl-diff --tree a.tl b.tl)" "\
├── mm
│   └── cudaLaunchKernel
│       └── gemm
├── relu
│   └── cudaLaunchKernel
│       └── max
└── << trace2: empty"
    same "$(tl-diff --tree --gpu-only a.tl b.tl | grep -c -e empty -e '^└── relu')" 1
}

@test "paired memsets have rows" {
    pair 'mm[ cudaMemsetAsync[ Memset=2 ] gemm=50 ]' 'mm[ cudaMemsetAsync[ Memset=2 ] gemm=50 ]'
    same "$(tl-diff a.tl b.tl | time_of trace1)" 52
}

@test "a root below lone frames counts once" {
    pair 'main.py[ step.py[ mm[ k=50 ] relu[ r=5 ] add[ a=5 ] ] ]' \
        'main.py[ step.py[ mm[ k=50 ] relu[ r=5 ] ] ]'
    same "$(tl-diff --frames a.tl b.tl | time_of trace1)" 60
    same "$(tl-diff --frames --tree a.tl b.tl | head -1)" '└── step.py'
}

@test "the merged tree lists pairs, then each side's own" {
    pair 'fused[ aten::cudnn_convolution[ ] aten::cudnn_convolution[ c=1 ] cudaLaunchKernel[ add=4 ] ]' \
        'fused[ aten::miopen_convolution[ c=1 ] hipLaunchKernel[ bias_gelu=6 ] ]'
    same "$(tl-diff --tree a.tl b.tl)" "\
└── fused
    ├── cudaLaunchKernel
    │   └── c
    ├── >> trace1: cudaLaunchKernel
    │   └── >> trace1: add
    └── << trace2: hipLaunchKernel
        └── << trace2: bias_gelu"
    pair 'top[ aten::cudnn_convolution[ c=1 ] ]' 'top[ aten::miopen_convolution[ c=1 ] ]'
    contains "$(tl-diff --tree a.tl b.tl)" \
        '└── combined: aten::cudnn_convolution | aten::miopen_convolution'
}

@test "between vendors the LCA is the op, but module launches are one" {
    pair 'mm[ cudaLaunchKernel[ x=1 ] ] tri[ cuLaunchKernel[ t1=1 ] ]' \
        'mm[ hipLaunchKernel[ y=1 ] ] tri[ hipModuleLaunchKernel[ t2=1 ] ]'
    same "$(lcas)" "\
x|trace1|mm
y|trace2|mm
t1|trace1|t1 | t2
t2|trace2|t1 | t2"
}

@test "repeated names pair by what is below them, and may cross" {
    pair 'top[ block[ mm[ a=1 ] ] block[ exp[ b=2 ] ] block[ sum[ c=3 ] ] ]' \
        'top[ block[ exp[ b=4 ] ] block[ mm[ a=5 ] ] ]'
    same "$(lcas)" "\
c|trace1|top
a|trace1|a
a|trace2|a
b|trace1|b
b|trace2|b"
}

@test "wrappers are opened and chains are sunk" {
    pair 'top[ outer[ inner[ mul[ m=1 ] sub[ s=1 ] ] ] ]' 'top[ mul[ m=1 ] sub[ s=1 ] ]'
    same "$(lcas | cut -d'|' -f3 | xargs)" 'm m s s'
    pair 'top[ exp[ e=1 ] mul[ m=1 ] sum[ s=1 ] ]' 'top[ exp[ e=1 ] helper[ mul[ m=1 ] sum[ s=1 ] ] ]'
    same "$(lcas | cut -d'|' -f3 | xargs)" 'e e m m s s'
    pair 'top[ neg[ n=1 ] w1[ w2[ bmm[ b=1 ] ] ] abs[ a=1 ] ]' 'top[ neg[ n=1 ] v1[ v2[ bmm[ b=1 ] ] ] ]'
    same "$(lcas | cut -d'|' -f3 | xargs)" 'top n n b b'
}

@test "an op that launches on one side only pairs with its idle twin" {
    pair 'top[ contiguous[ copy=7 ] mm[ g=1 ] ]' 'top[ contiguous[ ] mm[ g=1 ] ]'
    same "$(lcas | head -1)" 'copy|trace1|contiguous'
}

@test "keys ignore addresses and line numbers, and loose keys functions and folders" {
    pair 'top[ obj@0x7f01[ cuA[ k=1 ] ] a/b.py(3):~f[ x[ cuA[ p=1 ] ] y[ cuA[ q=1 ] ] ] z[ cuC[ r=1 ] ] ]' \
        'top[ obj@0x55e9[ hipA[ k=1 ] ] c/b.py(9):~g[ u[ hipA[ p=1 ] ] v[ hipA[ q=1 ] ] ] ]'
    run -0 tl-diff --frames --tree a.tl b.tl
    contains "$output" 'combined: obj@0x7f01 | obj@0x55e9'
    contains "$output" 'combined: a/b.py(3): f | c/b.py(9): g'
}

@test "a root without a partner has no LCA, and its own busy time" {
    pair 'mm[ g=5 ] norm[ mean=2 var=3 ]' 'mm[ g=5 ]'
    same "$(tl-diff a.tl b.tl | columns diff_stats name busy_time lowest_common_ancestor_id |
        tail -2)" "mean|5.0|
var|5.0|"
}

@test "corresponding ops get one name, which is never the placeholder root" {
    pair 'aten::batch_norm[ a=6 ] aten::cudnn_convolution[ b=4 ] x::_scaled_dot_product_flash[ c=2 ]' \
        'aten::miopen_batch_norm[ a=5 ] aten::miopen_convolution[ b=3 ] x::_scaled_dot_product_math[ c=1 ]'
    same "$(tl-diff a.tl b.tl | columns diff_stats_unique_args_summary cpu_op_name)" "\
batch_norm
batch_norm
aten::cudnn_convolution
aten::miopen_convolution
_scaled_dot_product_flash/_scaled_dot_product_math
_scaled_dot_product_flash/_scaled_dot_product_math"
}

@test "with frames, rows have their modules, and ops are named after a shared one" {
    pair 'nn.Module:~Net_0[ nn.Module:~Conv2d_3[ nvidia[ a=2 ] ] ]' \
        'nn.Module:~Net_0[ nn.Module:~Conv2d_3[ miopen[ a=1 ] ] ]'
    tl-diff --frames a.tl b.tl >diff.tl
    same "$(columns diff_stats nn_module_stack nn_module_parent <diff.tl | uniq)" \
        'nn.Module: Net;nn.Module: Conv2d|nn.Module: Conv2d'
    same "$(columns diff_stats_unique_args_summary cpu_op_name nn_module_parent <diff.tl | uniq)" \
        'nn.Module:Conv2d|nn.Module:Conv2d'
}

@test "a folder gets the sheets, the op maps and the tree" {
    pair 'aten::batch_norm[ z=1 y=6 ]' 'aten::miopen_batch_norm[ x=5 ]'
    tl-diff -d 'my diff' a.tl b.tl
    cd 'my diff'
    same "$(jq -c . cpu_op_map_trace1.json cpu_op_map_trace2.json)" \
        '{"aten::batch_norm":["y","z"]}
{"aten::miopen_batch_norm":["x"]}'
    same "$(jq -c .batch_norm.trace2 cpu_op_map.json)" '{"kernels":["x"],"nn_module_parents":["root"]}'
    same "$(cat merged_tree_output.txt)" "$(tl-diff --tree ../a.tl ../b.tl)"
    same "$(cat diff_stats.csv diff_stats_unique_args_summary.csv | wc -l)" 8
}

@test "the rows of a report share a fused kernel's time" {
    pair 'top[ aten::add[ cuA[ add=4 ] ] aten::mul[ cuA[ mul=5 ] ] ]' 'top[ hipA[ fused=6 ] ]'
    tl-perf --against b.tl a.tl >report.tl
    near "$(cell unified_perf_summary aten::add 'delta_us (trace2 - trace1)' <report.tl)" -1.3333
    near "$(cell unified_perf_summary aten::mul 'delta_us (trace2 - trace1)' <report.tl)" -1.6667
    same "$(columns unified_perf_summary lca_name lca_count_trace2 lca_total_kernel_time_trace1_us \
        lca_total_kernel_time_trace2_us <report.tl | uniq)" 'top|1|9.0|6.0'
}

@test "deep trees and long lists align" {
    tree "$(yes 'f[' | head -100000) k=1 $(yes ']' | head -100000)" >deep.tl
    same "$(tl-diff deep.tl deep.tl | columns diff_stats lowest_common_ancestor_id | uniq)" 100001
    contains "$(tl-diff --tree deep.tl deep.tl | tail -1)" '[depth 100001] k'
    pair "first[ ] $(yes 'mm[ g=1 ] add[ a=1 ]' | head -12000) last[ ]" \
        "$(yes 'mm[ g=1 ] add[ a=1 ] view[ ]' | head -11000)"
    same "$(tl-diff --sheet diff_points a.tl b.tl | columns diff_points trace1 trace2 count |
        grep -e ^mm -e ^add -e view)" "mm||1000
add||1000
|view|11000"
}

@test "both traces may come on the pipe, but not one or three" {
    pair 'mm[ g=1 ]' 'mm[ g=3 ]'
    same "$(cat a.tl b.tl | tl-diff | cell diff_waterfall total delta_us)" 2.0
    run -1 tl-diff a.tl
    contains "$output" 'two are needed'
    cat a.tl b.tl >both.tl
    run -1 tl-diff a.tl both.tl
    contains "$output" 'more than two runs'
    run -2 tl-diff --sheet nothing a.tl b.tl
}

@test "a failure leaves the earlier result, and frames that were left out are named" {
    pair 'mm[ g=1 ]' 'mm[ g=3 ]'
    echo earlier >diff.tl
    sed -i '$d' b.tl
    run -1 tl-diff -o diff.tl a.tl b.tl
    same "$(cat diff.tl)" earlier
    tl-parse "$SAMPLE" >bare.tl
    run -1 tl-diff --frames bare.tl bare.tl
    contains "$output" 'tl-parse with --frames'
}

@test "names reach the tree escaped" {
    pair $'evil\e[2J[ k=1 ]' 'other[ k=1 ]'
    contains "$(tl-diff --tree a.tl b.tl)" 'evil\x1b[2J'
}

@test "the Qwen traces: a 4% total hides elementwise and GEMM" {
    needs_corpus
    run -0 at_terminal "tl-diff '$TRACES'/pytorch/{h100,mi300}-qwen.json.gz"
    contains "$output" '(4.1%) less'
    contains "$output" 'opposite effects: elementwise -5.42 ms, GEMM +2.79 ms'
    local trace=$TRACES/pytorch/h100-qwen.json.gz
    same "$(tl-diff "$trace" "$trace" | columns diff_stats source | grep -c trace1)" 1198
}

@test "conformance" {
    conform 'diff-*'
}

load helpers
load serving

# A prefill of 100 tokens, two decodes of 4 of which one is a graph, and sampling after its label.
served() {
    event range 0 100 'execute_context_2(100)_generation_0(0)'
    event op 10 20 aten::mm 'dims=[[100,16],[16,4]]' 'types=["float","float"]' && launch 15 1 mystery 150
    launch 40 2 ncclAllReduce 50 | sed 's/\t1040\./\t1170./'
    event range 300 100 'execute_context_0(0)_generation_4(4)'
    launch 310 3 paged_attention_v2 6
    event range 500 100 'execute_context_0(0)_generation_4(4)'
    event api 510 5 hipGraphLaunch corr=4
    event kernel 1510 10 paged_attention_v2 corr=4
    event kernel 1520 4 Cijk_Alik_Bljk corr=4
    launch 700 5 sample 30
}

@test "each phase has its tokens and the GPU time of one" {
    same "$(served | tl-perf --layout phases |
        columns phase_summary phase steps tokens 'GPU time (ms)' 'GPU time per token (µs)' 'Percentage (%)')" \
        'prefill|1|100|0.2|2.0|80.0
decode|2|8|0.05|6.25|20.0'
}

@test "a phase's categories come from ops, or else from kernel names" {
    served | tl-perf --layout phases >sheets
    same "$(sheet_names <sheets)" 'phase_summary phase_prefill phase_decode'
    same "$(columns phase_prefill category 'GPU time per token (µs)' tokens <sheets)" \
        $'GEMM|1.5|100\ncommunication|0.5|100'
    same "$(columns phase_decode category 'GPU events' 'Percentage (%)' <sheets)" \
        $'reduce|1|60.0\nattention|2|32.0\nGEMM|1|8.0'
}

@test "a trace without step labels has no sheets per phase, and the same others" {
    tl-perf --layout standard --layout phases "$SAMPLE" | cmp - <(tl-perf "$SAMPLE")
}

@test "without a capture each kernel of a graph has a row, and a warning says how to get shapes" {
    served | tl-perf --layout inference >sheets 2>messages
    same "$(columns unified_perf_summary name <sheets | grep Graph)" \
        $'hipGraphLaunch->paged_attention_v2 (Synthetic Op)\nhipGraphLaunch->Cijk_Alik_Bljk (Synthetic Op)'
    contains "$(<messages)" 'no ops or shapes (1 replay, 0.014 ms); record the graph capture too'
}

@test "the sanity check lists what no op accounts for, and changes no status" {
    { served && event kernel 5000 1 $'lost\\x1b[2J' corr=99; } >trace
    run -0 --separate-stderr TraceLens_generate_perf_report_pytorch_inference --profile_json_path trace --output_csvs_dir out
    same "$(head -n 5 <<<"$output")" 'Perf Report Sanity Check
  PASS kernel_launchers: kernel time 0.200 ms, against computation_time 0.200 ms
  FAIL kernel_launchers: 5 GPU events, of 6 in the trace
  FAIL kernel_launchers: the counts differ for 1 name
    0 of 1: lost\x1b[2J'
    [ -f out/phase_summary.csv ]
    same "$(grep ^kernel trace | tl-perf --layout inference 2>&1 | grep -c Sanity)" 0
}

@test "collectives are analysed only on request, and then count as ops" {
    served | sed '/ncclAllReduce/s/$/\tCollective name="allreduce"/' >trace
    same "$(tl-perf --layout inference trace 2>&1 | grep -c 'coll_analysis\|ncclAllReduce (Synthetic')" 0
    tl-perf --layout inference --enable-coll-analysis trace >sheets 2>messages
    contains "$(sheet_names <sheets)" coll_analysis
    contains "$(columns unified_perf_summary name <sheets)" 'hipLaunchKernel->ncclAllReduce (Synthetic Op)'
    contains "$(<messages)" 'PASS unified_perf: kernel time 0.250 ms, against busy_time 0.250 ms'
}

@test "a layout that follows keeps its own sheets" {
    tl-perf --layout inference "$SAMPLE" | sheet_names >alone
    tl-perf --layout findings "$SAMPLE" | sheet_names >>alone
    same "$(tl-perf --layout inference --layout findings "$SAMPLE" | sheet_names | xargs)" "$(xargs <alone)"
}

@test "the wrapper refuses what TraceLens's inference report refuses" {
    served >trace
    report=(TraceLens_generate_perf_report_pytorch_inference --profile_json_path trace)
    run -2 "${report[@]}" --comparison_capture_folder .
    contains "$output" 'needs --comparison_json_path'
    run -2 "${report[@]}" --detect_recompute
    run -1 "${report[@]}" --capture_folder nowhere --output_xlsx_path report.xlsx
    [ ! -e report.xlsx ]
}

# A recomputed block of Megatron: two layers forward, then backward in reverse.
megatron() {
    local half='"c10::BFloat16"' wrapper='autograd::engine::evaluate_function:'
    event op 0 900 CheckpointFunctionBackward
    event op 10 40 _LayerNormLinear 'dims=[[8,2,16],[16],[16],[48,16]]' "types=[$half,$half,$half,$half]" \
        'values=["","","","","","","","False"]'
    launch 15 1 layer_norm 2 && launch 20 2 nvjet_forward 3
    event op 60 20 FusedAttnFunc "dims=[$(printf '[],%.0s' {1..9})[8,2,4,4],[8,2,4,4],[8,2,4,4]]" \
        "types=[$(printf '"",%.0s' {1..9})$half,$half,$half]"
    launch 65 3 attend 4
    event op 100 40 _Linear 'dims=[[32,16],[8,2,16]]' "types=[$half,$half]" 'values=["","","","","True"]'
    launch 110 4 Cijk_Alik_Bljk 5
    event op 150 20 GroupedGemm 'dims=[[16,32],[4,64,32]]' "types=[$half,$half]" 'values=["","","","True"]'
    launch 155 5 grouped 6
    event op 200 90 "$wrapper _LinearBackward" && event op 210 70 _LinearBackward 'dims=[[8,2,32]]'
    launch 220 6 Cijk_Ailk_Bljk 7 && launch 240 7 Cijk_Ailk_Bjlk 8
    event op 300 20 FusedAttnFuncBackward && launch 305 8 attend_backward 9
    event op 400 90 "$wrapper _LayerNormLinearBackward" && event op 410 70 _LayerNormLinearBackward 'dims=[[8,2,48]]'
    launch 420 9 nvjet_input 10 && launch 440 10 nvjet_weight 11 && launch 460 11 layer_norm_backward 12
}

@test "the Megatron example mends links, inserts GEMM ops and binds models" {
    for awk in mawk gawk; do
        megatron | tl-tree | "$awk" -f "$ROOT/scripts/examples/megatron.awk" | tl-tree >tree
        tl-perf tree >sheets
        same "$(columns GEMM name 'param: M' 'param: N' 'param: K' 'Kernel Time (µs)_sum' <sheets | LC_ALL=C sort)" \
            '_LayerNormLinearBackward_wgrad_mm|48|16|16|11.0
_LayerNormLinearBackward_xgrad_mm|16|16|48|10.0
_LayerNormLinear_yfwd_mm|16|48|16|3.0
_LinearBackward_wgrad_mm|32|16|16|8.0
_LinearBackward_xgrad_mm|16|16|32|7.0
_Linear_yfwd_mm|16|32|16|5.0'
        same "$(tag_of _Linear_yfwd_mm types <tree)" '["fp8","fp8"]'
        same "$(tag_of "autograd::engine::evaluate_function: _LinearBackward" fwd <tree)" 9
        same "$(columns ops_summary_by_category 'op category' Count <sheets | LC_ALL=C sort | paste -sd ' ')" \
            'GEMM|6 GroupedGEMM_fwd|1 NORM_bwd|1 NORM_fwd|1 SDPA_bwd|1 SDPA_fwd|1'
        tl-model tree >modelled
        same "$(tag_of FusedAttnFunc flops <modelled) $(tag_of GroupedGemm flops <modelled)" '4096 65536'
        same "$(tag_of _LayerNormLinearBackward param.num_channels <modelled)" 16
        same "$(tag_of _Linear_yfwd_mm moved <modelled)" 1792
    done
}

@test "the Megatron example passes other traces through" {
    tl-tree "$SAMPLE" "$SAMPLE" >tree
    awk -f "$ROOT/scripts/examples/megatron.awk" tree | cmp - tree
}

@test "the inference reports conform" {
    conform 'inference-*'
}

load helpers
load serving

# Adds pseudo ops to the trace on standard input, into `tree`, which a second run must not change.
add_pseudo_ops() {
    tl-tree --pseudo-ops >tree
    tl-tree --pseudo-ops tree | cmp - tree
}

triton_experts() {
    event op 0 100 vllm::moe_forward 'dims=[[32,64],[32,8]]' 'types=["c10::BFloat16"]'
    event op 5 2 TopK 'values=["","2"]'
    launch 10 1 _matmul_ogs_swiglu 8
    launch 20 2 _MATMUL_OGS 6
    launch 30 3 _finalize_matmul_scatter 5
    launch 40 4 other 1
}

@test "ops take the label of the host's step, whatever else encloses them" {
    {
        event range 0 1000 ProfilerStep#3
        event range 0 100 "$(decode_label 4 400)"
        event gpurange 50 500 "$(decode_label 4 400)"
        event range 200 100 "$(decode_label 8 8000)"
        event range 190 200 'step[DECODE bs=8]'
        event op 10 5 attention
        THREAD=2 event op 210 5 attention
        event op 290 10 attention
    } | tl-tree >tree 2>/dev/null
    same "$(tag_of attention annotation <tree)" "\"$(decode_label 4 400)\" \"$(decode_label 8 8000)\" -"
    same "$(tag_of attention step <tree)" '3 3 3'
}

@test "the steps of each engine are labelled and numbered" {
    labels=('execute_context_2(64)_generation_0(0)' 'step[DECODE bs=8]' 'decode[bs=7/8 tok=7]' execute_diffusion_1_256x256)
    serving_trace "${labels[@]}" | tl-tree >tree 2>/dev/null
    same "$(tag_of aten::mm annotation <tree)" "$(printf '"%s"\n' "${labels[@]}" | paste -sd ' ')"
    same "$(tag_of gemm step <tree)" '0 1 2 3'
    tl-tree tree | cmp - tree
}

@test "--serving leaves a training trace alone and acts on an engine's ops" {
    tl-tree --serving "$SAMPLE" | cmp - <(tl-tree "$SAMPLE")
    same "$(triton_experts | tl-tree --serving | grep -c pseudo=isolate)" 3
    same "$(triton_experts | tl-tree | grep -c pseudo=)" 0
}

@test "Triton's expert kernels are isolated, as last children" {
    triton_experts | add_pseudo_ops
    same "$(outline <tree)" 'vllm::moe_forward
 TopK
 hipLaunchKernel
  other
 pseudo_op::moe_triton_unfused_up
  hipLaunchKernel
   _matmul_ogs_swiglu
 pseudo_op::moe_triton_unfused_down
  hipLaunchKernel
   _MATMUL_OGS
 pseudo_op::moe_triton_unfused_finalize_matmul_scatter
  hipLaunchKernel
   _finalize_matmul_scatter'
    same "$(grep -m1 '^op.*unfused_up' tree | cut -f3,7,8,10-18)" "$(tabs <<<'10|.|.|pseudo=isolate|MoE GEMM type="up"|MoE GEMM index=0|MoE GEMM gated=true|MoE topk=2|dims=[[32,64],[32,8]]|types=["c10::BFloat16"]|seq=0|ext=1')"
    same "$(tl-perf --sheet ops_summary tree | columns ops_summary name total_direct_kernel_time_sum)" \
        'vllm::moe_forward|20.0'
}

@test "an isolating op's call stack has the stack once" {
    triton_experts | add_pseudo_ops
    stack=$(tl-perf --include-call-stack --sheet unified_perf_summary tree |
        cell unified_perf_summary pseudo_op::moe_triton_unfused_up call_stack_full)
    same "$(grep -o vllm::moe_forward <<<"$stack" | wc -l)" 1
}

@test "AITER's fused kernel is isolated only if it is alone and launched directly" {
    {
        event op 0 300 vllm::moe_forward
        event op 10 50 vllm::rocm_aiter_fused_moe
        launch 11 1 aiter::fmoe_g1u1 && launch 13 2 aiter::fmoe_Quant && launch 15 3 aiter::MoeSorting_fmoe
        event op 100 50 vllm::rocm_aiter_fused_moe
        launch 101 4 aiter::fmoe_a && launch 103 5 aiter::fmoe_b
        event op 200 50 vllm::rocm_aiter_fused_moe
        event op 201 2 aten::empty
        launch 210 6 aiter::fmoe_c && launch 220 7 matmul_ogs
    } | add_pseudo_ops
    same "$(grep ^kernel tree | grep 'op="pseudo' | cut -f9)" aiter::fmoe_g1u1
}

@test "quantised experts take their top k from the op's arguments" {
    {
        event op 0 100 vllm::outplace_fused_experts 'dims=[[],[],[],[],[32,6]]'
        launch 10 1 fused_moe_kernel_gptq_awq && launch 20 2 fused_moe_kernel_gptq_awq
        event op 200 100 vllm::outplace_fused_experts 'dims=[]'
        launch 210 3 fused_moe_kernel_gptq_awq
    } | add_pseudo_ops
    same "$(tag_of pseudo_op::moe_gptq_awq_up 'MoE topk' <tree)" '6 8'
    same "$(tag_of pseudo_op::moe_gptq_awq_down 'MoE GEMM gated' <tree)" false
}

@test "a kernel of a graph launch is isolated without its neighbours" {
    {
        event op 0 100 vllm::moe_forward
        event api 10 5 hipGraphLaunch corr=1
        event kernel 1000 5 matmul_ogs corr=1
        event kernel 1010 5 other corr=1
    } | add_pseudo_ops
    same "$(tag_of other op <tree) $(tag_of matmul_ogs op <tree)" '"vllm::moe_forward" "pseudo_op::moe_triton_unfused_up"'
}

@test "frames get an op above or below them, with a relative's arguments" {
    {
        event op 0 100 aiter::fused_moe_ 'dims=[[1]]'
        event py 10 20 'moe.py(3): flydsl_moe_stage1' && launch 15 1 stage
        event py 200 50 'aiter/mla.py(9): mla_decode_fwd'
        event op 210 10 aiter::mla_decode_stage1_asm_fwd 'dims=[[2]]' && launch 212 2 decode
        launch 230 3 reduce
        event py 300 50 'x.py(1): mla_fp8_prefill_attn_not'
        event op 310 10 aiter::mla_prefill_ps_asm_fwd && launch 312 4 prefill
    } | add_pseudo_ops
    same "$(outline <tree | grep -v hipLaunch | head -n 9)" 'aiter::fused_moe_
 pseudo_op::moe_flydsl_stage1
  moe.py(3): flydsl_moe_stage1
    stage
aiter/mla.py(9): mla_decode_fwd
 pseudo_mla_decode_fwd
  aiter::mla_decode_stage1_asm_fwd
    decode
   reduce'
    same "$(grep pseudo=true tree | cut -f7,8 | paste -sd ' ')" $'10.000\t20.000 200.000\t50.000'
    same "$(tag_of pseudo_mla_decode_fwd dims <tree)" '[[2]]'
}

@test "sparse attention takes its mode and heads from the kernels around it" {
    {
        event op 0 100 aiter::v4_attention_with_output
        launch 5 1 qk_norm_rope_H64_D512_RD64 && launch 7 2 fused_compress_attn
        event py 10 20 'paged_decode.py(5): sparse_attn_v4_paged_decode' && launch 15 3 attend
    } | TL_TP=4 TL_MODEL=Flash add_pseudo_ops
    same "$(grep '^op.*pseudo_v4' tree | cut -f9,11-16)" \
        "$(tabs <<<'pseudo_v4_paged_decode_csa|v4_mode="csa"|v4_call_index=0|v4_model_name="Flash"|v4_tp=4|v4_H_Q=64|v4_d_h=512')"
}

@test "paged attention passes its cache type up, and the other rules still run" {
    {
        triton_experts
        event op 200 50 vllm::unified_attention_with_output
        event op 210 10 _rocm_C::paged_attention 'types=["a","b","c","d","e","c10::Float8_e4m3fnuz"]'
    } | add_pseudo_ops
    same "$(tag_of vllm::unified_attention_with_output kv_type <tree)" '"c10::Float8_e4m3fnuz"'
    same "$(grep -c pseudo=isolate tree)" 3
}

@test "SGLang's ops lose their last number, once" {
    { event op 0 9 sglang_profiler::gemm_8_12 && launch 1 1 k; } | add_pseudo_ops
    same "$(grep ^op tree | cut -f9)" sglang_profiler::gemm_8
}

@test "deeply nested hosts take one pass" {
    awk -v OFS='\t' 'BEGIN {
        for (i = 0; i < 100000; i++) print "op", 0, ".", ".", 1, 1, i, 300000 - 2 * i, "vllm::moe_forward"
        for (i = 0; i < 20000; i++) {
            print "api", 0, ".", ".", 1, 1, 100000 + 2 * i, 1, "launch", "corr=" i
            print "kernel", 0, ".", ".", 0, 7, 400000 + 2 * i, 1, "matmul_ogs", "corr=" i
        }
    }' | tl-tree --pseudo-ops >tree
    same "$(grep -c pseudo=isolate tree)" 20000
}

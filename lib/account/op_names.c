#include "account/op_names.h"

enum { OWN = false, NESTED = true };

/* The namespaces of serving engines and kernel libraries. vLLM has _C, _moe_C and _rocm_C. */
#define ENGINES "vllm|sglang|sgl_kernel|trtllm|aiter|flashinfer|c::"

/* The first row that fits wins. account/words.h says how to read a pattern.
 *
 * The outer forms, such as aten::conv2d, aten::linear and aten::layer_norm, are left out: autocast
 * puts its casts inside them. Each calls an op that is here. */
static const tl_op_work rules[] = {
    {TL_WORK_COMMUNICATION, NESTED, "^record_param_comms$"},
    {TL_WORK_COMMUNICATION, NESTED, "^nccl|^rccl|^xccl|^hccl"},
    {TL_WORK_COMMUNICATION, NESTED, "c10d:: !wait|wrap|check_for_nan"},
    {TL_WORK_COMMUNICATION, NESTED, "dtensor:: all_to_all"},
    {TL_WORK_COMMUNICATION, NESTED,
     "symm_mem:: all_reduce|all_gather|reduce_scatter|all_to_all|broadcast !matmul"},
    {TL_WORK_COMMUNICATION, NESTED, "symm_mem:: nvshmem|nccl"},
    /* An engine may rearrange the result inside its op, which is no transfer. */
    {TL_WORK_COMMUNICATION, OWN,
     ENGINES " all_reduce|all_gather|reduce_scatter|all_to_all !matmul|gemm|mm"},

    {TL_WORK_MOE, OWN, "aten:: grouped_mm"},
    {TL_WORK_MOE, OWN, ENGINES " fused_moe|fused_experts|fmoe|moe_stage1|moe_stage2|^moe_forward$"},
    {TL_WORK_MOE, OWN, ENGINES " moe gemm|mm|sorting|sum|align|runner"},

    {TL_WORK_GEMM, OWN, "aten:: ^mm$|^bmm$|^addmm|^addbmm$|^baddbmm$|^mv$|^addmv$"},
    {TL_WORK_GEMM, OWN, "aten:: ^scaled_mm|^int_mm$|^weight_int4pack_mm|^weight_int8pack_mm"},
    {TL_WORK_GEMM, OWN, ENGINES " gemm|scaled_mm|scaled_fp4_mm !quant|moe|grouped|mhc|*norm*"},
    {TL_WORK_GEMM, OWN, "^cublas gemm|matmul"},

    {TL_WORK_ATTENTION, NESTED, "aten:: ^scaled_dot_product !^scaled_dot_product_attention$"},
    {TL_WORK_ATTENTION, NESTED, "aten:: ^flash_attention|^efficient_attention|^cudnn_attention"},
    {TL_WORK_ATTENTION, NESTED, "flash_attn|vllm_fa2_c|vllm_fa3_c:: fwd|bwd|forward|backward"},
    {TL_WORK_ATTENTION, NESTED, "xformers*:: attention|flash_fwd|flash_bwd"},
    {TL_WORK_ATTENTION, NESTED, "^flash_attn|^fused_attn func"},
    {TL_WORK_ATTENTION, OWN, "^te_fused_attn"},
    {TL_WORK_ATTENTION, OWN, "^cudnn fmha*"},
    {TL_WORK_ATTENTION, OWN, ENGINES " ^unified_attention|paged_attention|flash_attn|fmha|mha"},
    {TL_WORK_ATTENTION, OWN, ENGINES " ^mla_decode|^mla_prefill|^pa_fwd|^pa_decode"},

    {TL_WORK_CONVOLUTION, NESTED, "aten:: convolution|conv_depthwise*|slow_conv*|thnn_conv*"},
    {TL_WORK_CONVOLUTION, OWN, "^cudnn conv"},

    {TL_WORK_NORM, NESTED, "aten:: ^native_layer_norm|^native_group_norm|^native_batch_norm"},
    {TL_WORK_NORM, NESTED, "aten:: ^cudnn_batch_norm|^miopen_batch_norm|rms_norm"},
    {TL_WORK_NORM, NESTED, "aten:: ^batch_norm !^batch_norm$"},
    {TL_WORK_NORM, OWN, ENGINES " rms_norm|layer_norm|group_norm !gemm|mhc"},

    {TL_WORK_OPTIMIZER, NESTED, "aten:: ^fused_adam*|^fused_sgd|^fused_adagrad"},
};

tl_op_names tl_op_names_new(void) {
    tl_op_names names = {0};
    for (size_t i = 0; i < TL_COUNT_OF(rules); i++)
        tl_matcher_add(&names.matcher, rules[i].rule, false);
    return names;
}

void tl_op_names_free(tl_op_names *names) {
    tl_matcher_free(&names->matcher);
}

tl_op_work tl_work_of_op(const tl_op_names *names, tl_text name) {
    /* A synthetic op of a report is named "op->kernel". */
    const char *arrow = tl_text_find(name, "->");
    if (arrow)
        name = tl_text_between(name.data, arrow);
    uint32_t row = tl_matcher_find(&names->matcher, name);
    return row == TL_NONE ? (tl_op_work){TL_WORK_OTHER, false, NULL} : rules[row];
}

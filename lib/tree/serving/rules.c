#include "tree/serving/rules.h"

#include "json/value.h"

enum { DEEPEST_TOP_K = 11, USUAL_TRITON_TOP_K = 4, USUAL_QUANTISED_TOP_K = 8 };

/* The places of the clues of sparse attention. */
enum { HEAVILY_COMPRESSED, COMPRESSED, HEAD_SHAPE };

static const tl_forest *forest_of(const tl_pseudo_op *op) {
    return op->editor->forest;
}

static tl_text name_in(const tl_pseudo_op *op, uint32_t place) {
    return tl_record_name(forest_of(op), forest_of(op)->order[place]);
}

static tl_span clues_below_donor(const tl_pseudo_op *op, size_t clue) {
    return tl_found_below(forest_of(op), &op->clues[clue], op->donor);
}

/* An item of a tag's list, or that item's own item `inner` unless that is TL_NONE. */
static int64_t listed_integer(tl_pseudo_op *op, uint32_t place, const char *key, size_t outer,
                              uint32_t inner) {
    tl_json_document document = {0};
    tl_text list = tl_edit_tag(op->editor, forest_of(op)->order[place], key);
    tl_json item = tl_json_item(tl_json_parse(&document, list), outer);
    int64_t value =
        tl_json_integer(inner == TL_NONE ? item : tl_json_item(item, inner), TL_MISSING);
    tl_json_free(&document);
    return value;
}

static bool is_near_below_donor(const tl_pseudo_op *op, uint32_t place) {
    const tl_forest *forest = forest_of(op);
    uint32_t record = forest->order[place];
    for (int level = 0; level < DEEPEST_TOP_K && record != forest->order[op->donor]; level++)
        record = tl_record_at(forest, record)->parent;
    return record == forest->order[op->donor];
}

static void describe_expert_gemm(tl_pseudo_op *op, bool gated, int64_t top_k) {
    const char *type = op->index ? "down" : "up";
    tl_put_string(&op->name, type);
    tl_put_tag_text(&op->tags, "MoE GEMM type", tl_text_of(type));
    tl_put_tag_integer(&op->tags, "MoE GEMM index", (int64_t)op->index);
    tl_put_tag(&op->tags, "MoE GEMM gated", tl_text_of(gated ? "true" : "false"));
    tl_put_tag_integer(&op->tags, "MoE topk", top_k);
}

static void describe_triton_gemm(tl_pseudo_op *op) {
    int64_t top_k = TL_MISSING;
    tl_span routers = clues_below_donor(op, 0);
    for (size_t i = 0; i < routers.count && top_k == TL_MISSING; i++)
        if (is_near_below_donor(op, routers.items[i]))
            top_k = listed_integer(op, routers.items[i], "values", 1, TL_NONE);
    tl_text kernel = name_in(op, op->kernel);
    describe_expert_gemm(
        op, tl_text_has_any_case(kernel, "_swiglu") || tl_text_has_any_case(kernel, "_glu"),
        top_k == TL_MISSING ? USUAL_TRITON_TOP_K : top_k);
}

static void describe_quantised_gemm(tl_pseudo_op *op) {
    int64_t top_k = listed_integer(op, op->donor, "dims", 4, 1);
    describe_expert_gemm(op, op->index == 0, top_k == TL_MISSING ? USUAL_QUANTISED_TOP_K : top_k);
}

static void describe_scatter(tl_pseudo_op *op) {
    tl_put_tag_text(&op->tags, "MoE GEMM type", TL_TEXT("finalize_matmul_scatter"));
}

static void describe_flydsl(tl_pseudo_op *op) {
    tl_put_format(&op->tags, "\tMoE flydsl stage=\"flydsl_moe_stage%c\"",
                  op->name.data[op->name.size - 1]);
}

static int64_t integer_after(tl_text *rest, const char *word) {
    tl_text digits = {tl_text_find(*rest, word) + strlen(word), 0};
    while (digits.data + digits.size < tl_text_end(*rest) && tl_is_digit(digits.data[digits.size]))
        digits.size++;
    *rest = tl_text_between(digits.data, tl_text_end(*rest));
    return tl_value_integer(digits, 0);
}

static void describe_sparse_decode(tl_pseudo_op *op) {
    const char *mode = clues_below_donor(op, HEAVILY_COMPRESSED).count ? "hca"
                       : clues_below_donor(op, COMPRESSED).count       ? "csa"
                                                                       : "swa";
    tl_put_string(&op->name, mode);
    tl_put_tag_text(&op->tags, "v4_mode", tl_text_of(mode));
    tl_put_tag_integer(&op->tags, "v4_call_index", (int64_t)op->index);
    tl_text model = tl_text_of(getenv("TL_MODEL"));
    if (model.size)
        tl_put_tag_text(&op->tags, "v4_model_name", model);
    tl_put_tag_integer(&op->tags, "v4_tp", tl_value_integer(tl_text_of(getenv("TL_TP")), 1));
    tl_span shaped = clues_below_donor(op, HEAD_SHAPE);
    if (shaped.count) {
        tl_text rest = name_in(op, shaped.items[0]);
        tl_put_tag_integer(&op->tags, "v4_H_Q", integer_after(&rest, "qk_norm_rope_H"));
        tl_put_tag_integer(&op->tags, "v4_d_h", integer_after(&rest, "_D"));
    }
}

#define OP(name)                                                                                   \
    { TL_FIND_OPS, name, "^" name "$" }
#define FRAME(before, function, after)                                                             \
    { TL_FIND_FRAMES, function, before function after }
#define WORD_END "([^[:alnum:]_]|$)"

const tl_pseudo_rule tl_pseudo_rules[] = {
    {OP("vllm::rocm_aiter_fused_moe"), TL_ISOLATE, .if_present = OP("vllm::moe_forward"),
     .only_if_leaf = true,
     .picks = {{"pseudo_op::moe_aiter_fused_1stage",
                NULL,
                {TL_FIND_KERNELS, "fmoe", "aiter::", "MoeSorting|[Qq][Uu][Aa][Nn][Tt]"},
                .only_if_single = true}}},

    {OP("vllm::moe_forward"), TL_ISOLATE, .if_absent = OP("vllm::rocm_aiter_fused_moe"),
     .picks = {{"pseudo_op::moe_triton_unfused_",
                describe_triton_gemm,
                {TL_FIND_KERNELS, "matmul_ogs", .any_case = true}},
               {"pseudo_op::moe_triton_unfused_finalize_matmul_scatter",
                describe_scatter,
                {TL_FIND_GPU_EVENTS, "matmul_scatter", .any_case = true},
                .only_if_single = true}},
     .clues = {{TL_FIND_OPS, "TopK"}}},

    {OP("vllm::outplace_fused_experts"), TL_ISOLATE,
     .picks = {{"pseudo_op::moe_gptq_awq_",
                describe_quantised_gemm,
                {TL_FIND_KERNELS, "fused_moe_kernel_gptq_awq"}}}},

    {FRAME(": ", "flydsl_moe_stage1", "$"), TL_ABOVE, .ancestor = OP("aiter::fused_moe_"),
     .picks = {{"pseudo_op::moe_flydsl_stage1", describe_flydsl}}},

    {FRAME(": ", "flydsl_moe_stage2", "$"), TL_ABOVE, .ancestor = OP("aiter::fused_moe_"),
     .picks = {{"pseudo_op::moe_flydsl_stage2", describe_flydsl}}},

    {FRAME("aiter/mla\\.py\\([0-9]+\\): ", "mla_decode_fwd", ""), TL_WRAP,
     .descendant = OP("aiter::mla_decode_stage1_asm_fwd"), .picks = {{"pseudo_mla_decode_fwd"}}},

    {FRAME(":[[:space:]]*", "mla_fp8_prefill_attn", WORD_END), TL_WRAP,
     .descendant = OP("aiter::mla_prefill_ps_asm_fwd"), .picks = {{"pseudo_mla_prefill_fwd"}}},

    {FRAME("paged_decode\\.py\\([0-9]+\\):[[:space:]]*", "sparse_attn_v4_paged_decode", WORD_END),
     TL_WRAP, .ancestor = OP("aiter::v4_attention_with_output"), .by_thread = true,
     .picks = {{"pseudo_v4_paged_decode_", describe_sparse_decode}},
     .clues = {[HEAVILY_COMPRESSED] = {TL_FIND_KERNELS, "hca_", "^hca_"},
               [COMPRESSED] = {TL_FIND_KERNELS, "compress",
                               "^(fused_compress_attn|_update_compressor_states_kernel)"},
               [HEAD_SHAPE] = {TL_FIND_KERNELS, "qk_norm_rope_H",
                               "qk_norm_rope_H[0-9]+_D[0-9]+_RD[0-9]"}}},
    {{0}},
};

#include "report/phases/categories.h"

#include "report/rocprof/events.h"

/* Spelled as the categories of ops are, so that both fall into one row. */
static const tl_name_category by_name[] = {
    {"MoE_aux", "topk moe_align moesorting moe_sort moe_sum routing"},
    {"MoE_unfused", "matmul_ogs fused_moe_kernel moe_gemm"},
    {"MoE_fused", "fmoe"},
    {"InferenceAttention", "attention attn fmha flash mla_ pa_decode pa_fwd sage_fwd"},
    {"GEMM", "gemm matmul cijk nvjet wvsplitk gemv"},
    {"RMSNorm", "rmsnorm rms_norm"},
    {"NORM_fwd", "layernorm layer_norm groupnorm group_norm"},
    {"RoPE_fwd", "rotary rope"},
    {"GroupQuant", "quant"},
    {"triton", "triton_"},
    {"elementwise", "elementwise act_and_mul silu gelu"},
    {"reduce", "reduce"},
    {"other"},
};

static tl_id category_by_name(tl_report *report, tl_classifier *classifier, uint32_t event) {
    tl_gpu_class class = tl_node_at(report->trace, event)->gpu_class;
    const char *name =
        class == TL_CLASS_COMM ? "communication"
        : class == TL_CLASS_MEMCPY
            ? "memcpy"
            : by_name[tl_classify(classifier, report, tl_report_instance(report, event).name)].name;
    return tl_intern(&report->labels, tl_text_of(name));
}

tl_id *tl_event_categories(tl_report *report) {
    tl_id *categories = TL_NEW(tl_id, report->trace->nodes.count);
    tl_classifier classifier = {by_name};
    TL_EACH(event, report->trace->gpu)
        categories[*event] = category_by_name(report, &classifier, *event);
    tl_map_free(&classifier.known);
    const tl_instances *ops = tl_report_unified(report);
    TL_EACH(op, *ops) {
        if (op->synthetic || tl_text_is(tl_report_label(report, op->category), "other"))
            continue;
        tl_span events = tl_instance_events(ops, op);
        TL_EACH(event, events)
            if (tl_node_at(report->trace, *event)->gpu_class != TL_CLASS_COMM)
                categories[*event] = op->category;
    }
    return categories;
}

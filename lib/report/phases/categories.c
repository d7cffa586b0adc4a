#include "report/phases/categories.h"

#include "report/names.h"

/* Spelled as the categories of ops are, so that both fall into one row. */
static const tl_name_category kernel_categories[] = {
    {"MoE_aux", TL_LIST("topk", "moe_align", "moesorting", "moe_sort", "moe_sum", "routing")},
    {"MoE_unfused", TL_LIST("matmul_ogs", "fused_moe_kernel", "moe_gemm")},
    {"MoE_fused", TL_LIST("fmoe")},
    {"InferenceAttention",
     TL_LIST("attention", "attn", "fmha", "flash", "mla_", "pa_decode", "pa_fwd", "sage_fwd")},
    {"GEMM", TL_LIST("gemm", "matmul", "cijk", "nvjet", "wvsplitk", "gemv")},
    {"RMSNorm", TL_LIST("rmsnorm", "rms_norm")},
    {"NORM_fwd", TL_LIST("layernorm", "layer_norm", "groupnorm", "group_norm")},
    {"RoPE_fwd", TL_LIST("rotary", "rope")},
    {"GroupQuant", TL_LIST("quant")},
    {"triton", TL_LIST("triton_")},
    {"elementwise", TL_LIST("elementwise", "act_and_mul", "silu", "gelu")},
    {"reduce", TL_LIST("reduce")},
    {"other"},
};

static const char *own_category(tl_report *report, tl_classifier *classifier, uint32_t event) {
    tl_gpu_class gpu_class = tl_node_at(report->trace, event)->gpu_class;
    if (gpu_class != TL_CLASS_COMPUTE)
        return gpu_class == TL_CLASS_COMM ? "communication" : "memcpy";
    tl_id label = tl_report_instance(report, event).name;
    return kernel_categories[tl_classify(classifier, report, label)].name;
}

tl_id *tl_event_categories(tl_report *report) {
    tl_id *categories = TL_NEW(tl_id, report->trace->nodes.count);
    tl_classifier classifier = {kernel_categories};
    TL_EACH(event, report->trace->gpu)
        categories[*event] =
            tl_intern(&report->labels, tl_text_of(own_category(report, &classifier, *event)));
    tl_classifier_free(&classifier);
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

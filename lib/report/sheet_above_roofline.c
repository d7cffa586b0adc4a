/* The ops that run faster than their roofline allows, and why they can. */
#include "report/sheets.h"
#include "stream/tags.h"

typedef struct {
    tl_text name, shapes;
    const char *reason;
    double percent;
} row;

/* clang-format off */
static const tl_field fields[] = {
    {"name",             TL_KEY,      TL_MEMBER(row, name),    TL_IS_NAME,           0,          "the op"},
    {"Input Dims",       TL_KEY,      TL_MEMBER(row, shapes),  TL_IS_SHAPES,         0,          "its shapes"},
    {"reason",           TL_KEY,      TL_MEMBER(row, reason),  0,                    0,          "what can explain it"},
    {"operation_count",  TL_COUNT,    {0},                     TL_IS_COUNT,          0,          "the calls that pass 100%"},
    {"Pct Roofline_max", TL_GREATEST, TL_MEMBER(row, percent), TL_IS_ROOFLINE_SHARE, TL_PERCENT, "of the fastest"},
    {0},
};
/* clang-format on */

static bool has_equal_operands(const tl_cost *cost) {
    tl_text first = tl_cell_text(tl_cost_parameter(cost, "shape_in1"));
    return first.size && tl_text_equal(first, tl_cell_text(tl_cost_parameter(cost, "shape_in2")));
}

static const char *reason(const tl_gpu *gpu, const tl_instance *instance) {
    const tl_cost *cost = &instance->model->cost;
    const tl_gpu *peak = tl_gpu_at_peak(gpu);
    tl_flops_bytes work = tl_instance_work(instance);
    double time_us = tl_microseconds(instance->time_ns);
    tl_roofline at_peak;
    if (tl_gpu_roofline(peak, cost->spec, work, &at_peak) && at_peak.time_us <= time_us)
        return "the roof is a measured rate, and the op stays under the datasheet's";
    if (tl_text_starts(instance->model->op.name, "vllm::unified_attention"))
        return "the op does not show whether its layer has a sliding window, and is charged every "
               "key";
    bool can_compute = work.flops <= time_us * tl_gpu_rate(peak, cost->spec) * 1e6;
    double excess_bytes = work.bytes - time_us * peak->bandwidth_gbps * 1e3;
    if (can_compute && excess_bytes <= peak->cache_mb * 0x1p20)
        return "the bytes beyond the memory's bandwidth fit in the GPU's cache";
    if (can_compute && has_equal_operands(cost) && excess_bytes <= work.bytes / 2)
        return "its two operands may be one tensor, which is read once";
    if (cost->inferred)
        return "its figures rest on an assumed type or shape";
    if (tl_text_is(cost->family, "CONV") && !can_compute)
        return "Winograd and FFT kernels do fewer FLOPs than a direct convolution";
    return "none: the op's model or the GPU's figures are wrong, or the trace lacks kernels";
}

static tl_sheet *above_roofline(const tl_sheet_def *def, void *context) {
    tl_report *report = context;
    if (!report->gpu || !tl_report_has_ops(report))
        return NULL;
    TL_VECTOR(row) rows = {0};
    const tl_instances *list = tl_report_unified(report);
    TL_EACH(instance, *list) {
        const tl_roofline *roofline = tl_instance_roofline(instance);
        double percent =
            roofline ? 100 * tl_ratio(roofline->time_us, tl_microseconds(instance->time_ns)) : NAN;
        if (percent > 100)
            TL_PUSH(rows, (row){tl_report_label(report, instance->name),
                                tl_tag_find(instance->model->op.tags, "dims"),
                                reason(report->gpu, instance), percent});
    }
    tl_sheet *sheet = rows.count ? tl_group_sheet(def, &(tl_items){TL_ITEMS(NULL, rows)}) : NULL;
    TL_RELEASE(rows);
    return sheet;
}

const tl_sheet_def tl_above_roofline_sheet = {
    "above_roofline",
    "The ops that beat their roofline, each with a reason.",
    fields,
    above_roofline,
    .order = "Pct Roofline_max",
    .needs = TL_WITH_COVERAGE};

#include "comm/analysis.h"

#include "comm/fields.h"

const tl_field tl_call_summary_fields[] = {
    {"rank", TL_KEY, TL_KERNEL_RANK},
    {TL_INCLUDE(tl_group_fields)},
    {"In msg nelems", TL_KEY, TL_CALL_IN_ELEMENTS},
    {"Out msg nelems", TL_KEY, TL_CALL_OUT_ELEMENTS},
    {"In split size", TL_KEY, TL_CALL_IN_SPLITS},
    {"Out split size", TL_KEY, TL_CALL_OUT_SPLITS},
    {"stream", TL_KEY, TL_CALL_STREAM},
    {"In msg size (MB)_first", TL_FIRST, TL_KERNEL_IN_MIB},
    {"Out msg size (MB)_first", TL_FIRST, TL_KERNEL_OUT_MIB},
    {"dur_sum", TL_SUM, TL_KERNEL_DURATION},
    {"dur_mean", TL_MEAN, TL_KERNEL_DURATION},
    {"dur_std", TL_STD, TL_KERNEL_DURATION},
    {"dur_min", TL_LEAST, TL_KERNEL_DURATION},
    {"dur_max", TL_GREATEST, TL_KERNEL_DURATION},
    {"operation_count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"node_id", TL_FIRST, TL_KERNEL_NODE, TL_WITH_NODES},
    {"node_span", TL_FIRST, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {0},
};

/* A short key that groups as those fields do: keys made of their text could outweigh the job. */
static tl_cell call_key(const tl_at *at) {
    const tl_id *args = tl_job_call(((const tl_kernel_reader *)at->context)->job, at->index)->args;
    return tl_text_cell((tl_text){(const char *)args, TL_ARG_SOURCE_RANK * sizeof *args});
}

tl_groups tl_call_summary_rows(const tl_items *kernels) {
    static const tl_field keys[] = {
        {"", TL_KEY, TL_KERNEL_RANK}, {"", TL_KEY, TL_GET(call_key)}, {0}};
    tl_groups rows = tl_group_items(keys, kernels);
    tl_groups_sort_by_sum(&rows, kernels->context, tl_kernel_duration);
    return rows;
}

const tl_sheet_def tl_coll_analysis_def = {
    "coll_analysis", "The collective kernels of one rank, by call.", tl_call_summary_fields};

tl_sheet *tl_coll_analysis(const tl_trace *trace) {
    tl_job job = {0};
    TL_PUSH(job.ranks, (tl_comm_rank){.number = trace->rank});
    TL_EACH(index, trace->gpu) {
        const tl_node *node = tl_node_at(trace, *index);
        if (node->kind != TL_KIND_KERNEL || !(node->flags & TL_NODE_COLLECTIVE))
            continue;
        uint32_t call =
            tl_calls_add(&job.calls, tl_node_name(trace, *index), tl_node_tags(trace, *index));
        TL_PUSH(job.kernels,
                (tl_comm_kernel){node->start_ns, node->dur_ns, .call = call, .uid = node->uid});
    }
    tl_job_settle(&job);
    tl_kernel_reader reader = {.job = &job};
    tl_items kernels = {&reader, .count = job.kernels.count};
    tl_groups rows = tl_call_summary_rows(&kernels);
    tl_sheet *sheet = tl_empty_sheet(&tl_coll_analysis_def);
    tl_add_group_rows(sheet, tl_call_summary_fields, &kernels, &rows);
    tl_groups_free(&rows);
    tl_kernel_reader_free(&reader);
    tl_job_free(&job);
    return sheet;
}

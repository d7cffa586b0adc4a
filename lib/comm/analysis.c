#include "comm/analysis.h"

#include "comm/fields.h"

const tl_column tl_call_summary_columns[] = {
    {"rank", TL_KEY, TL_KERNEL_RANK},
    TL_GROUP_COLUMNS,
    {"In msg nelems", TL_KEY, TL_ARG_IN_ELEMENTS},
    {"Out msg nelems", TL_KEY, TL_ARG_OUT_ELEMENTS},
    {"In split size", TL_KEY, TL_ARG_IN_SPLITS},
    {"Out split size", TL_KEY, TL_ARG_OUT_SPLITS},
    {"stream", TL_KEY, TL_ARG_STREAM},
    {"In msg size (MB)_first", TL_FIRST, TL_KERNEL_IN_MIB},
    {"Out msg size (MB)_first", TL_FIRST, TL_KERNEL_OUT_MIB},
    {"dur_sum", TL_SUM, TL_KERNEL_DURATION},
    {"dur_mean", TL_MEAN, TL_KERNEL_DURATION},
    {"dur_std", TL_STD, TL_KERNEL_DURATION},
    {"dur_min", TL_LEAST, TL_KERNEL_DURATION},
    {"dur_max", TL_GREATEST, TL_KERNEL_DURATION},
    {"operation_count", TL_COUNT},
    {"node_id", TL_FIRST, TL_KERNEL_NODE, TL_WITH_NODES},
    {"node_span", TL_FIRST, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {0},
};

/* A short key that groups as those columns do: keys made of their text could outweigh the job. */
static tl_cell identity_of(void *reader, uint32_t kernel, int field) {
    const tl_job *job = ((const tl_kernel_reader *)reader)->job;
    if (field == TL_KERNEL_RANK)
        return tl_integer_cell(tl_job_kernel(job, kernel)->rank);
    const tl_id *args = tl_job_call(job, kernel)->args;
    return tl_text_cell((tl_text){(const char *)args, TL_ARG_SOURCE_RANK * sizeof *args});
}

tl_groups tl_call_summary_rows(const tl_fields *fields, size_t kernel_count) {
    static const tl_column keys[] = {{"", TL_KEY, TL_KERNEL_RANK}, {"", TL_KEY}, {0}};
    tl_groups rows = tl_group(keys, &(tl_fields){fields->context, identity_of}, NULL, kernel_count);
    tl_groups_sort_by_sum(&rows, fields, TL_KERNEL_DURATION);
    return rows;
}

tl_sheet *tl_coll_analysis(const tl_trace *trace) {
    tl_job job = {0};
    TL_PUSH(job.ranks, (tl_comm_rank){.number = trace->rank});
    TL_EACH(index, trace->gpu) {
        const tl_node *node = tl_node_at(trace, *index);
        if (node->kind != TL_KIND_KERNEL || node->gpu_class != TL_CLASS_COMM)
            continue;
        uint32_t call =
            tl_calls_add(&job.calls, tl_node_name(trace, *index), tl_node_tags(trace, *index));
        TL_PUSH(job.kernels,
                (tl_comm_kernel){node->start_ns, node->dur_ns, .call = call, .uid = node->uid});
    }
    tl_job_settle(&job);
    tl_kernel_reader reader = {.job = &job};
    tl_fields fields = {&reader, tl_kernel_cell};
    tl_groups rows = tl_call_summary_rows(&fields, job.kernels.count);
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("coll_analysis"));
    tl_summarize_groups(sheet, tl_call_summary_columns, &fields, &rows);
    tl_groups_free(&rows);
    tl_kernel_reader_free(&reader);
    tl_job_free(&job);
    return sheet;
}

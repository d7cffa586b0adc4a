/* The sheets that list kernels, whatever they were matched with. */
#include "comm/analysis.h"
#include "comm/sheets.h"

static const tl_column kernel_columns[] = {
    {"collective_id", TL_KEY, TL_KERNEL_COLLECTIVE_ID},
    {"index_in_group", TL_KEY, TL_KERNEL_INDEX},
    {"rank", TL_KEY, TL_KERNEL_RANK},
    TL_GROUP_COLUMNS,
    {"In msg nelems", TL_KEY, TL_ARG_IN_ELEMENTS},
    {"In msg size (MB)", TL_KEY, TL_KERNEL_IN_MIB},
    {"Out msg nelems", TL_KEY, TL_ARG_OUT_ELEMENTS},
    {"Out msg size (MB)", TL_KEY, TL_KERNEL_OUT_MIB},
    {"In split size", TL_KEY, TL_ARG_IN_SPLITS},
    {"Out split size", TL_KEY, TL_ARG_OUT_SPLITS},
    {"stream", TL_KEY, TL_ARG_STREAM},
    {"ts", TL_KEY, TL_KERNEL_START},
    {"dur", TL_KEY, TL_KERNEL_DURATION},
    {"node_id", TL_KEY, TL_KERNEL_NODE, TL_WITH_NODES},
    {"node_span", TL_KEY, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {0},
};

void tl_write_kernels(tl_comm_report *report, const char *name) {
    tl_kernel_reader reader = {.job = &report->job};
    tl_fields fields = {&reader, tl_kernel_cell, .features = tl_job_features(&report->job)};
    tl_write_rows(report, name, kernel_columns, fields,
                  tl_row_for_each(NULL, report->job.kernels.count));
    tl_kernel_reader_free(&reader);
}

void tl_write_kernel_summary(tl_comm_report *report, const char *name) {
    tl_kernel_reader reader = {.job = &report->job};
    tl_fields fields = {&reader, tl_kernel_cell, .features = tl_job_features(&report->job)};
    tl_write_rows(report, name, tl_call_summary_columns, fields,
                  tl_call_summary_rows(&fields, report->job.kernels.count));
    tl_kernel_reader_free(&reader);
}

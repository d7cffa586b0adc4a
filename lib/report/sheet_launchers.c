/* The sheets of the ops that launch GPU work themselves. */
#include "report/sheets.h"

#define DIRECT "total_direct_kernel_time"
#define SUBTREE "total_subtree_kernel_time"

static const tl_column category_columns[] = {
    {"op category", TL_KEY, TL_OF_CATEGORY},
    {"parent_module", TL_KEY, TL_OF_MODULE, TL_IF_MODULE},
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    {"Count", TL_COUNT},
    {"call_stack_first", TL_FIRST, TL_OF_MODULE_STACK, TL_IF_MODULE},
    {DIRECT "_ms", TL_SUM, TL_OF_TIME, .divisor = 1e3},
    {0},
};

static const tl_column name_columns[] = {
    {"name", TL_KEY, TL_OF_NAME},
    {"parent_module", TL_KEY, TL_OF_MODULE, TL_IF_MODULE},
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    {DIRECT "_sum", TL_SUM, TL_OF_TIME},
    {SUBTREE "_sum", TL_SUM, TL_OF_SUBTREE_TIME},
    {SUBTREE "_count", TL_COUNT, 0, TL_IF_SERVING},
    {DIRECT "_ms", TL_SUM, TL_OF_TIME, .divisor = 1e3},
    {SUBTREE "_ms", TL_SUM, TL_OF_SUBTREE_TIME, TL_IF_NOT_SERVING, 1e3},
    {"Count", TL_COUNT},
    {"Categories", TL_CUSTOM, TL_OF_CATEGORIES},
    {"call_stack_first", TL_FIRST, TL_OF_MODULE_STACK, TL_IF_MODULE},
    {0},
};

static const tl_column args_columns[] = {
    {"name", TL_KEY, TL_OF_NAME},
    {"overlapping_kernel_names", TL_KEY, TL_OF_COMPANION_NAMES, TL_IF_TWIN},
    {"op category", TL_KEY, TL_OF_CATEGORY},
    {"parent_module", TL_KEY, TL_OF_MODULE, TL_IF_MODULE},
    TL_OP_KEY_COLUMNS,
    {"num_kernels", TL_KEY, TL_OF_KERNEL_COUNT, TL_IF_KERNEL_COUNT},
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    {"operation_count", TL_COUNT},
    {"first_occurrence_time", TL_LEAST, TL_OF_START, TL_IF_FIRST_OCCURRENCE},
    {DIRECT "_mean", TL_MEAN, TL_OF_TIME},
    {SUBTREE "_mean", TL_MEAN, TL_OF_SUBTREE_TIME},
    {DIRECT "_median", TL_MEDIAN, TL_OF_TIME},
    {SUBTREE "_median", TL_MEDIAN, TL_OF_SUBTREE_TIME},
    {DIRECT "_std", TL_STD, TL_OF_TIME},
    {SUBTREE "_std", TL_STD, TL_OF_SUBTREE_TIME},
    {DIRECT "_min", TL_LEAST, TL_OF_TIME},
    {SUBTREE "_min", TL_LEAST, TL_OF_SUBTREE_TIME},
    {DIRECT "_max", TL_GREATEST, TL_OF_TIME},
    {SUBTREE "_max", TL_GREATEST, TL_OF_SUBTREE_TIME},
    {DIRECT "_sum", TL_SUM, TL_OF_TIME},
    {SUBTREE "_sum", TL_SUM, TL_OF_SUBTREE_TIME},
    {"ex_UID", TL_FIRST, TL_OF_UID},
    {"call_stack", TL_FIRST, TL_OF_MODULE_STACK, TL_IF_MODULE},
    {"kernel_details_summary", TL_CUSTOM, TL_OF_KERNELS},
    {"trunc_kernel_details", TL_CUSTOM, TL_OF_BRIEF_KERNELS},
    {"overlapping_kernels_details_summary", TL_CUSTOM, TL_OF_COMPANIONS, TL_IF_TWIN},
    {"trunc_overlapping_kernels_details", TL_CUSTOM, TL_OF_BRIEF_COMPANIONS, TL_IF_TWIN},
    {"overlap_pct", TL_STATS, TL_OF_OVERLAP, TL_IF_TWIN},
    {0},
};

static const struct {
    const char *name;
    tl_op_sheet layout;
} sheets[] = {
    {"ops_summary_by_category", {category_columns, DIRECT "_ms", .ties_by_key = true}},
    {"ops_summary", {name_columns, DIRECT "_sum", .ties_by_key = true}},
    {"ops_unique_args", {args_columns, DIRECT "_sum"}},
    {"ops_unique_args" TL_TWIN_SUFFIX, {args_columns, DIRECT "_sum", .keeps_twins_apart = true}},
};

void tl_report_add_launcher_sheets(tl_report *report) {
    const tl_report_settings *settings = report->settings;
    for (size_t i = 0; i < TL_COUNT_OF(sheets); i++) {
        const tl_op_sheet *layout = &sheets[i].layout;
        if (!tl_report_wants(report, sheets[i].name) || !tl_report_has_ops(report) ||
            (layout->keeps_twins_apart && !settings->overlap))
            continue;
        tl_instance_reader reader;
        tl_instance_reader_open(&reader, report, tl_report_launchers(report));
        int64_t top = layout->columns == args_columns ? settings->top_ops : -1;
        tl_report_add(report, tl_op_sheet_make(sheets[i].name, layout, &reader, top));
        tl_instance_reader_close(&reader);
    }
}

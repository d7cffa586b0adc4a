/* The sheets of the ops that launch GPU work themselves. */
#include "report/sheets.h"

static const tl_column category_columns[] = {
    {"op category", TL_KEY, TL_OF_CATEGORY},
    {"parent_module", TL_KEY, TL_OF_MODULE, TL_IF_MODULE},
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    {"Count", TL_COUNT},
    {"call_stack_first", TL_FIRST, TL_OF_MODULE_STACK, TL_IF_MODULE},
    {TL_DIRECT_TIME "_ms", TL_SUM, TL_OF_TIME, .divisor = 1e3},
    {0},
};

static const tl_column name_columns[] = {
    {"name", TL_KEY, TL_OF_NAME},
    {"parent_module", TL_KEY, TL_OF_MODULE, TL_IF_MODULE},
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    {TL_DIRECT_TIME "_sum", TL_SUM, TL_OF_TIME},
    {TL_SUBTREE_TIME "_sum", TL_SUM, TL_OF_SUBTREE_TIME},
    {TL_SUBTREE_TIME "_count", TL_COUNT, 0, TL_IF_SERVING},
    {TL_DIRECT_TIME "_ms", TL_SUM, TL_OF_TIME, .divisor = 1e3},
    {TL_SUBTREE_TIME "_ms", TL_SUM, TL_OF_SUBTREE_TIME, TL_IF_NOT_SERVING, 1e3},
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
    TL_LAUNCHER_TIME_COLUMNS(TL_OF_TIME, TL_OF_SUBTREE_TIME),
    {"ex_UID", TL_FIRST, TL_OF_UID},
    {"call_stack", TL_FIRST, TL_OF_MODULE_STACK, TL_IF_MODULE},
    TL_KERNEL_COLUMNS,
    {0},
};

static const struct {
    const char *name;
    tl_op_sheet layout;
} sheets[] = {
    {"ops_summary_by_category", {category_columns, TL_DIRECT_TIME "_ms", .ties_by_key = true}},
    {"ops_summary", {name_columns, TL_DIRECT_TIME "_sum", .ties_by_key = true}},
    {"ops_unique_args", {args_columns, TL_DIRECT_TIME "_sum"}},
    {"ops_unique_args" TL_TWIN_SUFFIX,
     {args_columns, TL_DIRECT_TIME "_sum", .keeps_twins_apart = true}},
};

void tl_report_add_launcher_sheets(tl_report *report) {
    const tl_report_settings *settings = report->settings;
    for (size_t i = 0; i < TL_COUNT_OF(sheets); i++) {
        const tl_op_sheet *layout = &sheets[i].layout;
        if (!tl_report_wants(report, sheets[i].name) || !tl_report_has_ops(report) ||
            (layout->keeps_twins_apart && !settings->overlap))
            continue;
        int64_t top = layout->columns == args_columns ? settings->top_ops : -1;
        tl_report_add_op_sheet(report, sheets[i].name, layout, tl_report_launchers(report), top);
    }
}

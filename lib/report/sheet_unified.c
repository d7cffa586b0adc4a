/* unified_perf_summary, whose instances unified.c chooses, and diff_stats. */
#include "diff/comparison.h"
#include "report/sheets.h"

#define NAME "unified_perf_summary"
#define TIME "Kernel Time (µs)"
#define COMPARED(title, column)                                                                    \
    { title, TL_CUSTOM, TL_OF_COMPARISON + (column), TL_IF_COMPARED | TL_IF_NOT_TWIN }

static const tl_column columns[] = {
    {"name", TL_KEY, TL_OF_NAME},
    {"overlapping_kernel_names", TL_KEY, TL_OF_COMPANION_NAMES, TL_IF_TWIN},
    {"op category", TL_KEY, TL_OF_CATEGORY},
    TL_OP_KEY_COLUMNS,
    {"is_recompute", TL_KEY, TL_OF_RECOMPUTE, TL_IF_RECOMPUTE},
    {"ex_UID", TL_FIRST, TL_OF_UID},
    {"operation_count", TL_COUNT},
    {"total_duration_us", TL_SUM, TL_OF_DURATION},
    {"mean_duration_us", TL_MEAN, TL_OF_DURATION},
    {"std_duration_us", TL_STD, TL_OF_DURATION},
    {"GFLOPS", TL_FIRST, TL_OF_GFLOPS, TL_IF_MODELLED},
    {"Data Moved (MB)", TL_FIRST, TL_OF_MEGABYTES, TL_IF_MODELLED},
    {"FLOPS/Byte", TL_FIRST, TL_OF_INTENSITY, TL_IF_MODELLED},
    {"Compute Spec", TL_FIRST, TL_OF_SPEC, TL_IF_MODELLED},
    {"Roofline Bound", TL_FIRST, TL_OF_ROOFLINE_BOUND, TL_IF_ROOFLINE},
    {"TB/s_mean", TL_MEAN, TL_OF_TERABYTE_RATE, TL_IF_MODELLED},
    {"TB/s_std", TL_STD, TL_OF_TERABYTE_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_mean", TL_MEAN, TL_OF_TFLOPS_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_std", TL_STD, TL_OF_TFLOPS_RATE, TL_IF_MODELLED},
    {TIME "_mean", TL_MEAN, TL_OF_TIME},
    {TIME "_std", TL_STD, TL_OF_TIME},
    {TIME "_sum", TL_SUM, TL_OF_TIME},
    COMPARED("speedup (trace2/trace1)", TL_COMPARISON_SPEEDUP),
    COMPARED("delta_us (trace2 - trace1)", TL_COMPARISON_DELTA),
    COMPARED("lca_count_trace2", TL_COMPARISON_SECOND_COUNT),
    COMPARED("lca_id", TL_COMPARISON_IDS),
    COMPARED("lca_name", TL_COMPARISON_NAMES),
    COMPARED("lca_total_kernel_time_trace1_us", TL_COMPARISON_FIRST_TIME),
    COMPARED("lca_total_kernel_time_trace2_us", TL_COMPARISON_SECOND_TIME),
    {"duration_us_median", TL_MEDIAN, TL_OF_DURATION},
    {"duration_us_min", TL_LEAST, TL_OF_DURATION},
    {"duration_us_max", TL_GREATEST, TL_OF_DURATION},
    {"TB/s_median", TL_MEDIAN, TL_OF_TERABYTE_RATE, TL_IF_MODELLED},
    {"TB/s_min", TL_LEAST, TL_OF_TERABYTE_RATE, TL_IF_MODELLED},
    {"TB/s_max", TL_GREATEST, TL_OF_TERABYTE_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_median", TL_MEDIAN, TL_OF_TFLOPS_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_min", TL_LEAST, TL_OF_TFLOPS_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_max", TL_GREATEST, TL_OF_TFLOPS_RATE, TL_IF_MODELLED},
    {"Roofline Time (µs)_first", TL_FIRST, TL_OF_ROOFLINE_TIME, TL_IF_ROOFLINE},
    {"Pct Roofline", TL_STATS, TL_OF_ROOFLINE_SHARE, TL_IF_ROOFLINE},
    TL_SIMULATOR_COLUMNS,
    {TIME "_median", TL_MEDIAN, TL_OF_TIME},
    {TIME "_min", TL_LEAST, TL_OF_TIME},
    {TIME "_max", TL_GREATEST, TL_OF_TIME},
    TL_KERNEL_COLUMNS,
    {"perf_params", TL_FIRST, TL_OF_PARAMETERS},
    {"has_perf_model", TL_FIRST, TL_OF_HAS_MODEL},
    {"inferred", TL_FIRST, TL_OF_INFERRED, TL_IF_INFERRED},
    {"entry_point", TL_CUSTOM, TL_OF_ENTRY_POINT, TL_IF_CALL_STACK | TL_IF_NOT_TWIN},
    {"call_stack_full", TL_CUSTOM, TL_OF_CALL_STACK, TL_IF_CALL_STACK | TL_IF_NOT_TWIN},
    {0},
};

const tl_op_sheet tl_unified_sheet = {columns, TIME "_sum"};

static void add_sheet(tl_report *report, const char *name, bool enabled) {
    if (tl_report_wants(report, name) && enabled && tl_report_has_ops(report))
        tl_report_add_op_sheet(report, name, &tl_unified_sheet, tl_report_unified(report), -1);
}

void tl_report_add_unified_sheets(tl_report *report) {
    add_sheet(report, NAME, true);
    if (tl_report_wants(report, "diff_stats") && report->comparison)
        tl_report_add(report, tl_comparison_stats(report->comparison));
    add_sheet(report, NAME TL_TWIN_SUFFIX, report->settings->overlap);
}

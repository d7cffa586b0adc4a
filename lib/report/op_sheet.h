/* What the sheets of instances have in common: grouping, order, shares, and the overlap twin. */
#ifndef TL_REPORT_OP_SHEET_H
#define TL_REPORT_OP_SHEET_H

#include "report/fields.h"

#define TL_TWIN_SUFFIX "_kl_overlap"
#define TL_DIRECT_TIME "total_direct_kernel_time"
#define TL_SUBTREE_TIME "total_subtree_kernel_time"

/* clang-format off */
/* The columns that tell one op from another, after its name and category. */
#define TL_OP_KEY_COLUMNS \
    {"process_name", TL_KEY, TL_OF_PROCESS}, \
    {"process_label", TL_KEY, TL_OF_PROCESS_LABEL}, \
    {"thread_name", TL_KEY, TL_OF_THREAD}, \
    {"Input Dims", TL_KEY, TL_OF_DIMS}, \
    {"Input type", TL_KEY, TL_OF_TYPES}, \
    {"Input Strides", TL_KEY, TL_OF_STRIDES}, \
    {"Concrete Inputs", TL_KEY, TL_OF_VALUES}

#define TL_LAUNCHER_TIME_COLUMNS(direct, subtree) \
    {TL_DIRECT_TIME "_mean", TL_MEAN, direct}, \
    {TL_SUBTREE_TIME "_mean", TL_MEAN, subtree}, \
    {TL_DIRECT_TIME "_median", TL_MEDIAN, direct}, \
    {TL_SUBTREE_TIME "_median", TL_MEDIAN, subtree}, \
    {TL_DIRECT_TIME "_std", TL_STD, direct}, \
    {TL_SUBTREE_TIME "_std", TL_STD, subtree}, \
    {TL_DIRECT_TIME "_min", TL_LEAST, direct}, \
    {TL_SUBTREE_TIME "_min", TL_LEAST, subtree}, \
    {TL_DIRECT_TIME "_max", TL_GREATEST, direct}, \
    {TL_SUBTREE_TIME "_max", TL_GREATEST, subtree}, \
    {TL_DIRECT_TIME "_sum", TL_SUM, direct}, \
    {TL_SUBTREE_TIME "_sum", TL_SUM, subtree}

#define TL_KERNEL_COLUMNS \
    {"kernel_details_summary", TL_CUSTOM, TL_OF_KERNELS}, \
    {"trunc_kernel_details", TL_CUSTOM, TL_OF_BRIEF_KERNELS}, \
    {"overlapping_kernels_details_summary", TL_CUSTOM, TL_OF_COMPANIONS, TL_IF_TWIN}, \
    {"trunc_overlapping_kernels_details", TL_CUSTOM, TL_OF_BRIEF_COMPANIONS, TL_IF_TWIN}, \
    {"overlap_pct", TL_STATS, TL_OF_OVERLAP, TL_IF_TWIN}

#define TL_WORK_COLUMNS \
    {"GFLOPS_first", TL_FIRST, TL_OF_GFLOPS}, \
    {"Data Moved (MB)_first", TL_FIRST, TL_OF_MEGABYTES}, \
    {"FLOPS/Byte_first", TL_FIRST, TL_OF_INTENSITY}, \
    {"TB/s", TL_STATS, TL_OF_TERABYTE_RATE}, \
    {"TFLOPS/s", TL_STATS, TL_OF_TFLOPS_RATE}

#define TL_SIMULATOR_COLUMNS \
    {"Origami Time (µs)_first", TL_FIRST, TL_OF_SIMULATED_TIME, TL_IF_SIMULATED}, \
    {"Origami TFLOPS/s_first", TL_FIRST, TL_OF_SIMULATED_TFLOPS_RATE, TL_IF_SIMULATED}, \
    {"Origami TB/s", TL_STATS, TL_OF_SIMULATED_TERABYTE_RATE, TL_IF_SIMULATED}, \
    {"Pct Origami", TL_STATS, TL_OF_SIMULATED_SHARE, TL_IF_SIMULATED}
/* clang-format on */

/* Rows go by time, descending, and then by the uid of their first instance. Instances that use
 * backward formulas come first if `backward_first`. */
typedef struct {
    const tl_column *columns;
    const char *shares_of; /* the title of the column to add shares of; or NULL */
    bool ties_by_key;      /* rather than by uid */
    bool backward_first;
    bool keeps_twins_apart; /* a twin's rows go by their own time, not by their plain row's */
} tl_op_sheet;

/* The groups that are a sheet's rows, in order. */
tl_groups tl_op_sheet_rows(const tl_op_sheet *layout, tl_instance_reader *reader);

/* Makes a sheet, or its twin if the name ends in TL_TWIN_SUFFIX, with at most `top` rows unless
 * that is negative. */
tl_sheet *tl_op_sheet_make(const char *name, const tl_op_sheet *layout, tl_instance_reader *reader,
                           int64_t top);

/* Makes such a sheet of a list, and adds it to the report. */
void tl_report_add_op_sheet(tl_report *report, const char *name, const tl_op_sheet *layout,
                            const tl_instances *list, int64_t top);

#endif

/* What the sheets of instances have in common: grouping, order, shares, and the overlap twin. */
#ifndef TL_REPORT_OP_SHEET_H
#define TL_REPORT_OP_SHEET_H

#include "report/fields.h"

#define TL_TWIN_SUFFIX "_kl_overlap"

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

#endif

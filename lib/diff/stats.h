/* The sheets that list the GPU events of a comparison. The caller frees each sheet. */
#ifndef TL_DIFF_STATS_H
#define TL_DIFF_STATS_H

#include "diff/comparison.h"

#define TL_DIFF_STATS "diff_stats"
#define TL_DIFF_SUMMARY "diff_stats_unique_args_summary"

/* The titles that are read back from these sheets. */
#define TL_DIFF_KERNEL "name"
#define TL_DIFF_OP "cpu_op_name"
#define TL_DIFF_SOURCE "source"
#define TL_DIFF_LCA_ID "lowest_common_ancestor_id"
#define TL_DIFF_MODULE "nn_module_parent"

/* Groups the rows of diff_stats, and gives corresponding ops one name. */
tl_sheet *tl_diff_summary(const tl_sheet *stats);

/* The side of a row of either sheet; `source` is the place of TL_DIFF_SOURCE. */
static inline size_t tl_side_of_row(const tl_sheet *sheet, size_t row, uint32_t source) {
    return tl_text_is(tl_cell_text(tl_sheet_get(sheet, row, source)), tl_side_names[1]);
}

#endif

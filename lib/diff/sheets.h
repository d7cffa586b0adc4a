/* The sheets of tl-diff that need the aligned trees. The `make` of each takes a tl_diff_source. */
#ifndef TL_DIFF_SHEETS_H
#define TL_DIFF_SHEETS_H

#include "diff/change.h"
#include "diff/comparison.h"
#include "table/lookup.h"

typedef struct {
    tl_change change; /* first, so that the sheets of diff/change.h take a source too */
    tl_comparison *comparison;
} tl_diff_source;

/* The writer's feature for the sheets that do not fit on a screen. */
enum { TL_WITH_LONG_SHEETS = 1 };

extern const tl_sheet_def tl_diff_answer_def, tl_diff_points_def, tl_diff_stats_def,
    tl_diff_summary_def;

/* A column of diff_stats that has its role in common with others. */
#define TL_DIFF_LCA_ID "lowest_common_ancestor_id"

static inline size_t tl_side_of_row(const tl_sheet *sheet, size_t row, uint32_t source) {
    return tl_text_is(tl_cell_text(tl_sheet_get(sheet, row, source)), tl_side_names[1]);
}

#endif

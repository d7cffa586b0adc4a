/* The sheets of tl-diff that are its own. The `make` of each takes a tl_diff_source. */
#ifndef TL_DIFF_SHEETS_H
#define TL_DIFF_SHEETS_H

#include "account/sums.h"
#include "diff/change.h"
#include "diff/comparison.h"
#include "diff/layer_pairs.h"
#include "table/lookup.h"

typedef struct {
    tl_run_change change; /* first, so that the sheets of diff/change.h take a source too */
    tl_comparison *comparison;
    const char *note;              /* on what the figures are of; or NULL */
    const tl_sums *sums[TL_SIDES]; /* with no keys unless --by gives some */
    tl_layer_pairs layers;         /* empty unless one of those is layer */
} tl_diff_source;

/* The writer's features: for the sheets that do not fit on a screen, and for those of --by. */
enum { TL_WITH_LONG_SHEETS = 1, TL_WITH_KEYS = 2 };

extern const tl_sheet_def tl_diff_answer_def, tl_diff_points_def, tl_diff_stats_def,
    tl_diff_summary_def, tl_diff_sum_def, tl_diff_layer_def;

/* A column of diff_stats that has its role in common with others. */
#define TL_DIFF_LCA_ID "lowest_common_ancestor_id"

static inline size_t tl_side_of_row(const tl_sheet *sheet, size_t row, uint32_t source) {
    return tl_text_is(tl_cell_text(tl_sheet_get(sheet, row, source)), tl_side_names[1]);
}

#endif

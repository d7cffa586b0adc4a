/* The points of difference of a merged tree: nodes that only one trace has, and pairs whose keys
 * differ. Points that have the same names under the same op are one row. */
#ifndef TL_DIFF_POINTS_H
#define TL_DIFF_POINTS_H

#include "diff/merge.h"

#define TL_DIFF_POINTS "diff_points"

/* The caller frees the sheet. */
tl_sheet *tl_diff_points(const tl_merged_tree *tree);

/* Adds a sentence on how many there are. */
void tl_say_points(tl_sheet *answer, const tl_merged_tree *tree);

#endif

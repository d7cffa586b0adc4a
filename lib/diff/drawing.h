/* A merged tree as text, one node a line. */
#ifndef TL_DIFF_DRAWING_H
#define TL_DIFF_DRAWING_H

#include "diff/merge.h"

/* With `only_live`, leaves out the roots that launch nothing in either trace. */
bool tl_draw_merged_tree(const tl_merged_tree *tree, bool only_live, tl_output *output,
                         tl_error *error);

#endif

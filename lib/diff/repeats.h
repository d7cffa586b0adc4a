/* Pairs anew the nodes whose key is repeated in two lists, by how alike their subtrees are.
 *
 * The result is that of taking candidate pairs greedily: by the number of equal leading levels, by
 * what the first unequal level shares, those of the edit distance first, then by place. Nodes with
 * equal levels are handled as one class, so the candidates are never all listed. */
#ifndef TL_DIFF_REPEATS_H
#define TL_DIFF_REPEATS_H

#include "diff/levels.h"

/* `partners` comes with the pairs of the edit distance, as tl_edit_pairs() gives them. */
void tl_pair_repeats(tl_levels *levels, const tl_outline outlines[TL_SIDES],
                     const tl_span lists[TL_SIDES], uint32_t *partners);

#endif

/* What lies below a node, for telling apart nodes of one name.
 *
 * A node's levels are the multisets of the keys of its live descendants, one for each depth. Equal
 * multisets get equal ids. All zeros is an empty set of levels; the holder frees it. */
#ifndef TL_DIFF_LEVELS_H
#define TL_DIFF_LEVELS_H

#include "diff/outline.h"

enum { TL_LEVEL_COUNT = 4 };

typedef struct {
    tl_strings multisets;
    tl_indices keys; /* of every multiset, sorted within each */
    tl_indices ends; /* by id: where its keys end */
    tl_indices nodes, next_nodes;
} tl_levels;

void tl_levels_free(tl_levels *levels);

void tl_levels_of(tl_levels *levels, const tl_outline *outline, uint32_t node,
                  tl_id ids[TL_LEVEL_COUNT]);

/* The size of the intersection of two multisets. Its cost follows the smaller one. */
uint32_t tl_levels_shared(const tl_levels *levels, tl_id a, tl_id b);

#endif

/* Pairs the equal keys of two lists by a walk back through their table of edit distances.
 *
 * The table is computed 64 cells at a time, by the bit-vector method of Myers. One of more than
 * `most_cells` is replaced by a series of windows of that size, so that the cost stays linear. */
#ifndef TL_DIFF_EDIT_H
#define TL_DIFF_EDIT_H

#include "tree/trace.h"

enum { TL_EDIT_MOST_CELLS = 1 << 28 };

/* Memory that calls share. The holder zeroes it, sets `most_cells`, and frees it. */
typedef struct {
    size_t most_cells;
    TL_VECTOR(uint64_t) rows_of_key; /* zero between calls */
    TL_VECTOR(uint64_t) rises;
    TL_VECTOR(int8_t) carries;
} tl_edit_table;

void tl_edit_table_free(tl_edit_table *table);

/* Sets partners[i] to the place in `second` that goes with place i of `first`, or to TL_NONE.
 * Memory grows with the largest key. */
void tl_edit_pairs(tl_edit_table *table, tl_span first, tl_span second, uint32_t *partners);

#endif

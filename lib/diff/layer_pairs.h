/* The kernels of a layer in two runs, paired by position and kind, whatever their names. */
#ifndef TL_DIFF_LAYER_PAIRS_H
#define TL_DIFF_LAYER_PAIRS_H

#include "diff/change.h"

/* Its figures are those of all the layers in a step. */
typedef struct {
    tl_part_change change;     /* first, for tl_change_fields */
    tl_text kernels[TL_SIDES]; /* absent on a side that has no such kernel */
} tl_kernel_pair;

/* It borrows from both accounts. All zeros is an empty one. */
typedef struct {
    TL_VECTOR(tl_kernel_pair) kernels; /* in the order in which they run */
    tl_part_changes layers;            /* each one's time; `calls` is 1 on a side that has it */
    bool was_asked;
} tl_layer_pairs;

/* Of the busiest GPU of each. */
tl_layer_pairs tl_pair_layers(tl_account *first, tl_account *second, bool per_step);
void tl_layer_pairs_free(tl_layer_pairs *pairs);

/* The usual layer, those that stand out, the pairs that differ most, and the kernels that only one
 * side runs. */
void tl_say_layers(tl_sheet *answer, const tl_layer_pairs *pairs);

#endif

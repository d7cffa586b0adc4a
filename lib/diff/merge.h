/* Two call trees merged into one. The merged tree borrows the traces and owns the rest. */
#ifndef TL_DIFF_MERGE_H
#define TL_DIFF_MERGE_H

#include "diff/outline.h"

/* A match: a pair of nodes, or a node that only one trace has, with all that is below it. */
typedef struct {
    uint32_t nodes[TL_SIDES]; /* TL_NONE on the side that lacks it */
    uint32_t parent;          /* a match, which is a pair; TL_NONE for a root */
} tl_merged_node;

typedef struct {
    tl_outline outlines[TL_SIDES];
    /* Depth first. Of siblings, pairs come first, then the first trace's, then the second's. */
    TL_VECTOR(tl_merged_node) matches;
} tl_merged_tree;

void tl_merge_trees(tl_merged_tree *tree, const tl_trace *first, const tl_trace *second);
void tl_merged_tree_free(tl_merged_tree *tree);

static inline bool tl_is_pair(const tl_merged_node *match) {
    return match->nodes[0] != TL_NONE && match->nodes[1] != TL_NONE;
}

#endif

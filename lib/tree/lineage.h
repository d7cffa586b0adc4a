/* Who stands above each node of a table, and how long the GPU works below it. Each function takes
 * one pass, however deep the tree, and returns an array by node that the caller frees. */
#ifndef TL_TREE_LINEAGE_H
#define TL_TREE_LINEAGE_H

#include "tree/trace.h"

/* The nearest op above each node, passing over isolating pseudo ops; or TL_NONE. */
uint32_t *tl_nearest_ops(const tl_trace *trace);

/* The nearest nn.Module frame above each node; or TL_NONE. */
uint32_t *tl_nearest_modules(const tl_trace *trace);

/* For a linked GPU event that is no collective, its launcher: the op that made its runtime call,
 * passing over frames and ops named "execute"; or else that call. TL_NONE for any other event. The
 * entries of host nodes mean nothing. */
uint32_t *tl_launchers(const tl_trace *trace);

/* The length of the union of the GPU events at or below each node. */
int64_t *tl_subtree_busy_ns(const tl_trace *trace);

#endif

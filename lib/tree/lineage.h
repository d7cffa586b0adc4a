/* Each node's nearest op or module, and how long the GPU works below it. Each function takes
 * one pass, however deep the tree, and returns an array by node that the caller frees. */
#ifndef TL_TREE_LINEAGE_H
#define TL_TREE_LINEAGE_H

#include "tree/trace.h"

typedef bool (*tl_node_test)(const tl_trace *trace, uint32_t node, void *context);

/* The nearest node above each that passes the test; or TL_NONE. */
uint32_t *tl_nearest(const tl_trace *trace, tl_node_test stops, void *context);

/* The nearest op above each node whose name, or whose tags, pass a test; or TL_NONE. Each distinct
 * text is tested once. */
uint32_t *tl_nearest_named(const tl_trace *trace, bool (*passes)(tl_text name));
uint32_t *tl_nearest_tagged(const tl_trace *trace, bool (*passes)(tl_text tags));

/* The nearest op above each node, passing over isolating pseudo ops; or TL_NONE. */
uint32_t *tl_nearest_ops(const tl_trace *trace);

/* The nearest nn.Module frame above each node; or TL_NONE. */
uint32_t *tl_nearest_modules(const tl_trace *trace);

/* The same, but a backward op stands in the module of its forward op. */
uint32_t *tl_owning_modules(const tl_trace *trace);

/* For a linked GPU event that is no collective, its launcher: the op that made its runtime call,
 * passing over frames and ops named "execute"; or else that call. TL_NONE for any other event. The
 * entries of host nodes mean nothing. */
uint32_t *tl_launchers(const tl_trace *trace);

/* The length of the union of the GPU events at or below each node. */
int64_t *tl_subtree_busy_ns(const tl_trace *trace);

#endif

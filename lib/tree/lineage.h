/* Each node's nearest op or module, and how long the GPU works below it. Each function that
 * returns an array takes one pass, however deep the tree, and the caller frees the array. */
#ifndef TL_TREE_LINEAGE_H
#define TL_TREE_LINEAGE_H

#include "tree/trace.h"

typedef bool (*tl_node_test)(const tl_trace *trace, uint32_t node, void *context);

/* The nearest node above each that passes the test; or TL_NONE. */
uint32_t *tl_nearest(const tl_trace *trace, tl_node_test stops, void *context);

/* The same for the GPU events alone, by their place in `trace->gpu`. */
uint32_t *tl_nearest_to_events(const tl_trace *trace, tl_node_test stops, void *context);

/* Likewise, the nearest op whose name, or whose tags, pass a test. Each distinct text is tested
 * once. */
uint32_t *tl_nearest_named(const tl_trace *trace, bool (*passes)(tl_text name));
uint32_t *tl_nearest_tagged(const tl_trace *trace, bool (*passes)(tl_text tags));

/* The nearest op above each node, passing over isolating pseudo ops; or TL_NONE. */
uint32_t *tl_nearest_ops(const tl_trace *trace);

/* The nearest nn.Module frame above each node; or TL_NONE. */
uint32_t *tl_nearest_modules(const tl_trace *trace);

/* The same, but a backward op stands in the module of its forward op. */
uint32_t *tl_owning_modules(const tl_trace *trace);

/* What a walk down the tree has passed. Each is TL_NONE until there is one. */
typedef struct {
    uint32_t op;     /* the nearest, as for tl_nearest_ops() */
    uint32_t caller; /* the nearest call, or op not named "execute" */
    /* The op that made that call, passing over frames; or else the caller itself. */
    uint32_t launcher;
} tl_lineage;

#define TL_NO_LINEAGE ((tl_lineage){TL_NONE, TL_NONE, TL_NONE})

/* That of a host node's children. */
tl_lineage tl_lineage_below(const tl_trace *trace, tl_lineage above, uint32_t node);

/* The length of the union of the GPU events at or below each node. */
int64_t *tl_subtree_busy_ns(const tl_trace *trace);

#endif

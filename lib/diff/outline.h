/* A call tree as the alignment sees it: keys in place of names, and only the live children.
 *
 * A node is live if it is a GPU event or has one below it. An outline borrows its trace, which was
 * read with `idle` set, and owns the rest. */
#ifndef TL_DIFF_OUTLINE_H
#define TL_DIFF_OUTLINE_H

#include "table/field.h"
#include "tree/trace.h"

/* Arrays of two are indexed by side: 0 for the first trace, 1 for the second. */
enum { TL_SIDES = 2 };

extern const char *const tl_side_names[TL_SIDES];

/* What a name is matched by. The ids are those of the set of keys that both outlines share. */
typedef struct {
    tl_id exact; /* without addresses and line numbers */
    tl_id loose; /* also without a frame's function and folders */
    bool replays_graph;
} tl_name_keys;

typedef struct {
    const tl_trace *trace;
    tl_name_keys *keys; /* by the id of the name */
    tl_groups children; /* by node, in order of start */
    uint32_t *sinks;    /* by node: where its chain of lone children ends */
    uint32_t *ops;      /* by node: the nearest op above it, or TL_NONE */
    bool *stops;        /* by node: it is a launch, or an op that makes one */
    tl_indices roots;   /* dead ones too */
} tl_outline;

void tl_outline_build(tl_outline *outline, const tl_trace *trace, tl_strings *keys);
void tl_outline_free(tl_outline *outline);

/* Stable for equal starts, which keep the order of the tree. */
void tl_outline_sort(const tl_outline *outline, uint32_t *nodes, size_t count);

static inline tl_span tl_children(const tl_outline *outline, uint32_t node) {
    return tl_group_span(&outline->children, node);
}

static inline const tl_name_keys *tl_keys_of(const tl_outline *outline, uint32_t node) {
    return &outline->keys[tl_node_at(outline->trace, node)->name];
}

static inline tl_id tl_key(const tl_outline *outline, uint32_t node) {
    return tl_keys_of(outline, node)->exact;
}

static inline bool tl_is_live(const tl_outline *outline, uint32_t node) {
    return tl_node_gpu(outline->trace, node).count > 0;
}

/* Any runtime call, live or not, that replays no graph. */
static inline bool tl_is_launch(const tl_outline *outline, uint32_t node) {
    return tl_node_at(outline->trace, node)->kind == TL_KIND_API &&
           !tl_keys_of(outline, node)->replays_graph;
}

#endif

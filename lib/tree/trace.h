/* The node table: one source in tree order, as analyses read it.
 *
 * Nodes are in depth-first order, so the descendants of node n are the nodes after it and before
 * its `end`. Names and tags are interned: equal ids mean equal text. The trace owns everything. */
#ifndef TL_TREE_TRACE_H
#define TL_TREE_TRACE_H

#include "base/intern.h"
#include "base/interval.h"
#include "base/sort.h"
#include "stream/event.h"
#include "stream/fact.h"

typedef enum { TL_CLASS_COMPUTE, TL_CLASS_COMM, TL_CLASS_COPY, TL_CLASS_COUNT } tl_gpu_class;

enum {
    TL_NODE_RECOMPUTE = 1 << 0,
    TL_NODE_BLEEDS = 1 << 1,    /* it crossed another op's end, so it is in no tree */
    TL_NODE_DRIVER = 1 << 2,    /* a call of the driver rather than the runtime */
    TL_NODE_ISOLATING = 1 << 3, /* a pseudo op that only the model sheets see: pseudo=isolate */
    TL_NODE_UNTIMED = 1 << 4,   /* it has no times; start_ns is its parent's and dur_ns is 0 */
    TL_NODE_PSEUDO = 1 << 5,
    /* A kernel that coll_analysis lists and the sheets of ops do not. The account sets it. */
    TL_NODE_COLLECTIVE = 1 << 6,
    TL_NODE_STEP = 1 << 7, /* see tl_is_step() */
};

typedef struct {
    int64_t start_ns, dur_ns;
    int64_t link; /* the seq of an op, the corr of anything else; or TL_MISSING */
    uint32_t uid;
    uint32_t parent;    /* the nearest node above it that is in the table, or TL_NONE */
    uint32_t end;       /* one past its last descendant */
    uint32_t first_gpu; /* the number of GPU events before it in the table */
    tl_id name;
    tl_id tags;      /* all but the ids of tree/tags.h and those that tl-tree adds */
    uint32_t thread; /* an index into `threads` */
    uint8_t kind;    /* a tl_kind */
    uint8_t gpu_class,
        work; /* of a GPU event, once it has its account: a tl_gpu_class and a tl_work */
    uint8_t flags;
} tl_node;

/* A pid and a tid; for GPU events, a device and a stream. Absent texts are not known. */
typedef struct {
    tl_text pid, tid;
    tl_text process_name, process_label, name;
} tl_thread;

/* A backward op, by its autograd wrapper, and the forward op that it belongs to. */
typedef struct {
    uint32_t wrapper, forward;
} tl_backward_link;

typedef struct {
    const char *input; /* the name of the file that it was read from, for messages */
    uint32_t rank;
    tl_facts facts;
    tl_strings strings;
    TL_VECTOR(tl_node) nodes;
    TL_VECTOR(tl_thread) threads;
    tl_indices gpu;                       /* the GPU events in tree order; unlinked ones are last */
    TL_VECTOR(int64_t) gpu_steps;         /* the tag `step` of each, or TL_MISSING */
    TL_VECTOR(tl_backward_link) backward; /* in order of forward op */
    uint64_t kind_counts[TL_KIND_COUNT];  /* of the source's lines, kept or not */
    TL_VECTOR(uint16_t) kinds_of_name;    /* a bit for each; strings past its end name nothing */
    uint32_t next_uid;                    /* above every uid of the source */
    tl_arena arena;
} tl_trace;

void tl_trace_free(tl_trace *trace);

static inline void tl_trace_move(tl_trace *to, tl_trace *from) {
    *to = *from;
    *from = (tl_trace){0};
}

static inline const tl_node *tl_node_at(const tl_trace *trace, uint32_t node) {
    return &trace->nodes.items[node];
}

static inline tl_text tl_node_name(const tl_trace *trace, uint32_t node) {
    return tl_string(&trace->strings, tl_node_at(trace, node)->name);
}

static inline tl_text tl_node_tags(const tl_trace *trace, uint32_t node) {
    return tl_string(&trace->strings, tl_node_at(trace, node)->tags);
}

static inline const tl_thread *tl_node_thread(const tl_trace *trace, uint32_t node) {
    return &trace->threads.items[tl_node_at(trace, node)->thread];
}

static inline int64_t tl_node_end_ns(const tl_trace *trace, uint32_t node) {
    return tl_node_at(trace, node)->start_ns + tl_node_at(trace, node)->dur_ns;
}

static inline tl_interval tl_node_interval(const tl_trace *trace, uint32_t node) {
    return (tl_interval){tl_node_at(trace, node)->start_ns, tl_node_end_ns(trace, node)};
}

/* The GPU events at or below a node, in tree order. */
static inline tl_span tl_node_gpu(const tl_trace *trace, uint32_t node) {
    const tl_node *at = tl_node_at(trace, node);
    size_t end =
        at->end < trace->nodes.count ? tl_node_at(trace, at->end)->first_gpu : trace->gpu.count;
    return (tl_span){end ? trace->gpu.items + at->first_gpu : NULL, end - at->first_gpu};
}

/* Starts to load a node and the few after it, which for most ops are all of their subtree. */
static inline void tl_fetch_subtree(const tl_trace *trace, uint32_t node) {
    enum { USUAL_NODES = 4 };
    for (size_t at = node; at < TL_MIN((size_t)node + USUAL_NODES, trace->nodes.count); at++)
        TL_FETCH(&trace->nodes.items[at]);
}

/* Loops over the children of a node. */
#define TL_EACH_CHILD(child, trace, node)                                                          \
    for (uint32_t child = (node) + 1; (child) < tl_node_at(trace, node)->end;                      \
         (child) = tl_node_at(trace, child)->end)

/* Loops over the nodes that have no parent. */
#define TL_EACH_ROOT(root, trace)                                                                  \
    for (uint32_t root = 0; (root) < (trace)->nodes.count; (root) = tl_node_at(trace, root)->end)

/* Whether a node is a ProfilerStep#N: a range, or an op in the traces of older profilers. */
static inline bool tl_is_step(const tl_trace *trace, uint32_t node) {
    return tl_node_at(trace, node)->flags & TL_NODE_STEP;
}

/* False only if no node of this kind has a name that passes, which saves a search for one. */
bool tl_trace_may_have(const tl_trace *trace, tl_kind kind, bool (*passes)(tl_text name));

/* The length of the union of these nodes' intervals. `scratch` is left holding that union. */
int64_t tl_busy_ns(const tl_trace *trace, tl_span nodes, tl_intervals *scratch);

/* tl_order functions whose context is the trace. Ties of start go by uid. */
int tl_by_start(const void *trace, uint32_t a, uint32_t b);
int tl_by_uid(const void *trace, uint32_t a, uint32_t b);

/* The same orders, for tl_sort_by_keys(). */
tl_keys tl_start_keys(const void *trace, uint32_t node);
tl_keys tl_uid_keys(const void *trace, uint32_t node);

#endif

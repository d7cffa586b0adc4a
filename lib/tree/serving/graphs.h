/* The graphs of one capture trace: the host trees that ran between the beginning and the end of
 * each stream capture. */
#ifndef TL_TREE_SERVING_GRAPHS_H
#define TL_TREE_SERVING_GRAPHS_H

#include "base/intern.h"
#include "stream/sink.h"

#define TL_CAPTURE_ROOT "CaptureRoot"

/* Idle frames, which have only frames below them, are most of a capture and change no sheet. They
 * are copied only if all the grafts of a trace come to at most this many events. */
enum { TL_MOST_WHOLE_COPIES = 20000 };

typedef struct {
    tl_event event; /* its parent is a place in the graph's nodes, or TL_NONE for the root */
    bool is_idle;   /* if so, a graph that is too large to copy whole has no event for it */
} tl_graph_node;

/* A captured call that becomes a GPU event when the graph is replayed. */
typedef struct {
    uint32_t node;
    tl_text key; /* the kernel's name if the profiler gave it, else the call's own */
    bool names_kernel, copies, fills;
    int64_t correlation; /* or TL_MISSING */
} tl_dispatch;

/* Both lists are by start, so the root is first and each node comes after its parent. */
typedef struct {
    TL_VECTOR(tl_graph_node) nodes;
    TL_VECTOR(tl_dispatch) dispatches;
} tl_graph;

/* It owns all the text of its graphs. All zeros is an empty one. */
typedef struct {
    tl_graph *items;
    size_t count, capacity;
    tl_strings texts;
} tl_graphs;

/* Reads a capture trace, with its frames. */
bool tl_capture_parse(const char *path, tl_sink sink, tl_error *error);

/* The caller frees the graphs either way. */
bool tl_graphs_read(tl_graphs *graphs, const char *path, int64_t memory_limit, tl_error *error);
void tl_graphs_free(tl_graphs *graphs);

#endif

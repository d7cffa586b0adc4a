/* An eager run, reduced to what it can say about another run of the same program: its GPU events
 * in order of launch, and the ops and modules above each. */
#ifndef TL_TREE_SERVING_EAGER_H
#define TL_TREE_SERVING_EAGER_H

#include "tree/launches.h"

typedef struct {
    tl_kind kind;    /* an op, or the frame of a module */
    uint32_t parent; /* a node, or TL_NONE */
    tl_text name;
    tl_text tags;     /* each after a tab, and without the ids of its own run */
    int64_t sequence; /* or TL_MISSING */
    bool is_backward;
    uint32_t kernel_count; /* of those that it launches itself */
} tl_eager_node;

/* What makes two GPU events the same work. */
typedef struct {
    tl_id name;           /* in the eager run's `texts`, or TL_NONE */
    uint64_t grid, block; /* hashes; 0 if the trace does not say */
} tl_event_key;

typedef struct {
    tl_event_key key;
    uint32_t node; /* the nearest above it, or TL_NONE */
    bool is_kernel;
} tl_eager_event;

typedef struct {
    uint32_t rank;
    TL_VECTOR(tl_eager_node) nodes; /* each after its parent */
    TL_VECTOR(tl_eager_event) events;
    tl_strings texts;
} tl_eager_run;

/* One for each rank of the file. All zeros is an empty list. */
typedef struct {
    tl_eager_run *items;
    size_t count, capacity;
} tl_eager_runs;

/* Gives one run or more. The caller frees them even on failure. */
bool tl_eager_runs_read(tl_eager_runs *runs, const char *path, int64_t memory_limit,
                        tl_error *error);
void tl_eager_runs_free(tl_eager_runs *runs);

/* A GPU event as it is matched. */
typedef struct {
    uint32_t record;
    uint32_t launch; /* its call; itself if the trace has no calls */
    tl_event_key key;
    int64_t graph_node; /* or TL_MISSING */
} tl_keyed_event;

/* The holder releases it. */
typedef TL_VECTOR(tl_keyed_event) tl_keyed_events;

/* The GPU events of a forest by launch. Those of one launch go by graph node id, which is the order
 * of capture, or else by start. The caller sets the names of the keys. */
tl_keyed_events tl_list_keyed_events(tl_forest *forest, tl_error *error);

/* The name by which a GPU event is matched. */
tl_text tl_matched_name(const tl_forest *forest, uint32_t record);

#endif

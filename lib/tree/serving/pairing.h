/* Pairs the GPU events of one replay with the dispatches of its captured graph. */
#ifndef TL_TREE_SERVING_PAIRING_H
#define TL_TREE_SERVING_PAIRING_H

#include "tree/serving/graphs.h"

typedef struct {
    tl_text name;
    int64_t stream;
    uint32_t record;
    uint32_t dispatch; /* the result */
} tl_replayed_event;

/* By start. */
typedef struct {
    tl_replayed_event *items;
    size_t count;
} tl_replay;

typedef enum {
    TL_PAIRED,
    TL_PAIRED_UNCHECKED, /* by position, with launches that do not name their kernel */
    TL_PAIRING_FAILED,
    TL_PAIRING_HOPELESS, /* such launches, and several streams */
} tl_pairing;

/* On failure, appends a description of the first mismatch. */
tl_pairing tl_pair_replay(const tl_graph *graph, tl_replay replay, tl_buffer *mismatch);

#endif

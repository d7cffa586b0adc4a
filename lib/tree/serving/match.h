/* Finds, for each GPU event of a run, the event of an eager run that did the same work. */
#ifndef TL_TREE_SERVING_MATCH_H
#define TL_TREE_SERVING_MATCH_H

#include "tree/serving/eager.h"

typedef struct {
    uint32_t partner; /* a place in the eager run's events, or TL_NONE */
    /* A pass holds each eager event at most once, so in it an eager op stands for one call. */
    uint32_t pass;
} tl_eager_match;

/* `begins[i]` says that event i begins a step, or a graph's replay, or follows one. The caller
 * frees the result, which has an item for each event. */
tl_eager_match *tl_match_events(const tl_eager_run *eager, const tl_keyed_events *events,
                                const bool *begins);

#endif

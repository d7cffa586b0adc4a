/* What belongs to a step besides its own range: the time until the next step of its process, the
 * work of processes that have no steps, and the unlinked GPU events that run among its own. */
#ifndef TL_SPLIT_REACH_H
#define TL_SPLIT_REACH_H

#include "split/steps.h"

typedef struct {
    int64_t launch_ns; /* the latest time at which it can have been launched */
    uint32_t record;
} tl_unlinked_event;

/* The holder frees it. */
typedef struct {
    tl_strings pids; /* of the processes that have steps */
    int64_t *end_ns; /* by step: what starts before this is within its reach */
    TL_VECTOR(tl_unlinked_event) unlinked; /* by launch */
} tl_reach;

tl_reach tl_reach_of(const tl_forest *forest, const tl_engine_steps *steps);

/* The first place in `unlinked` of an event that was launched at this time or later. */
size_t tl_first_unlinked_from(const tl_reach *reach, int64_t time_ns);

void tl_reach_free(tl_reach *reach);

#endif

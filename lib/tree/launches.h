/* The GPU events of an ordered forest, in the order in which each process launched them. */
#ifndef TL_TREE_LAUNCHES_H
#define TL_TREE_LAUNCHES_H

#include "tree/forest.h"

typedef struct {
    int64_t time_ns;
    uint32_t event;
    uint32_t call;   /* the nearest record above the event that has times */
    tl_id process;   /* that of its tree's root, since a grafted call has its capture's */
    uint32_t stream; /* the event's thread */
} tl_launched;

/* The holder releases it. */
typedef TL_VECTOR(tl_launched) tl_launch_list;

/* By process, then by time. An event without a launch is left out, unless none has one: then each
 * stands for its own call, at its own start, and the process is TL_NONE. */
tl_launch_list tl_list_launches(const tl_forest *forest);

/* The record of the event at a place. As tl_record_among() does, it also fetches a later one. */
static inline const tl_tree_record *
tl_launched_event(const tl_forest *forest, const tl_launch_list *launches, size_t place) {
    if (place + TL_FETCH_AHEAD < launches->count)
        tl_fetch_record(forest, launches->items[place + TL_FETCH_AHEAD].event);
    return tl_record_at(forest, launches->items[place].event);
}

/* The first place whose process and time are these or later. */
size_t tl_first_launch_from(const tl_launch_list *launches, tl_id process, int64_t time_ns);

/* repair.c. Leaves out or shortens the GPU events whose times cannot be true. If there are any, it
 * orders the forest and lists its launches again. */
void tl_forest_repair_times(tl_forest *forest, tl_launch_list *launches);

/* steps.c. The only step finder. `marker` is the user's pattern, or NULL. The steps may borrow from
 * the facts. */
bool tl_forest_find_steps(tl_forest *forest, const tl_launch_list *launches, tl_facts *facts,
                          const char *marker, tl_error *error);

#endif

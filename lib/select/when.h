/* tl-select's criteria about time: steps, ranges, and bounds. */
#ifndef TL_SELECT_WHEN_H
#define TL_SELECT_WHEN_H

#include "base/interval.h"
#include "base/map.h"
#include "select/select.h"
#include "stream/line.h"
#include "tree/step.h"
#include "tree/step_choice.h"

/* A time as the trace has it, or counted from the trace's start. */
typedef struct {
    int64_t time_ns;
    bool relative;
} tl_bound_in_time;

/* It borrows the settings. The holder frees it, even if opening fails. */
typedef struct {
    const tl_select_settings *settings;
    tl_step_choice steps;
    tl_bound_in_time from, to;
    /* Of the current source. */
    int64_t origin_ns;
    tl_intervals step_times, range_times;
    TL_VECTOR(tl_host_step) held_steps;
    bool skips_steps; /* one that is not chosen lies between two that are held */
    tl_strings stepping_pids;
    /* Of the held steps, as far as their work has been seen. Merged once that is over. */
    tl_intervals periods;
    tl_map period_of_number;
    bool periods_are_merged;
} tl_when;

bool tl_when_open(tl_when *when, const tl_select_settings *settings, tl_error *error);
void tl_when_free(tl_when *when);

/* Pass each mark of a source and its first other line, then settle it, before any query. */
void tl_when_reset(tl_when *when);
void tl_when_note(tl_when *when, const tl_event *event);
void tl_when_settle(tl_when *when, tl_facts *facts);

/* Whether an event starts at a chosen time. */
bool tl_when_holds(const tl_when *when, const tl_event *event);

/* Pass each GPU event, in tree order, before a query about it. */
void tl_when_follow_gpu(tl_when *when, const tl_event *event);

/* Appends the #step lines of the steps that the chosen times hold, and their count. */
void tl_put_held_steps(tl_buffer *buffer, const tl_when *when, uint32_t rank);

static inline bool tl_selects_time(const tl_select_settings *settings) {
    return settings->steps.count || settings->ranges.count || settings->from || settings->to;
}

#endif

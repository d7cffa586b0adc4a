/* The budget that the sheet gpu_timeline gives. Its window runs from the first linked GPU event to
 * the last. Within it all work counts, and the figures are means over the GPUs. */
#ifndef TL_ACCOUNT_TIMELINE_H
#define TL_ACCOUNT_TIMELINE_H

#include "account/budget.h"

typedef enum { TL_ALL_WORK, TL_WORK_DONE_ONCE, TL_WORK_RECOMPUTED } tl_work_choice;

typedef struct {
    bool with_unlinked; /* events without a launch widen the window too */
    tl_work_choice work;
    int64_t short_gap_ns;
} tl_timeline_settings;

typedef struct {
    tl_budget budget;
    int64_t short_idle_ns; /* the part of idle time in gaps below the threshold */
    size_t gpu_count;      /* 0 if there is no such work */
} tl_timeline;

tl_timeline tl_timeline_of(const tl_account *account, tl_timeline_settings settings);

/* The GPU events that set that window, as nodes in tree order: the linked ones; or all, if asked,
 * or if none is linked, or if the profiler does not record every launch. */
tl_span tl_timeline_events(const tl_trace *trace, bool with_unlinked);

#endif

/* Where the time goes between the first start and the last end of some GPU events. */
#ifndef TL_TREE_TIMELINE_H
#define TL_TREE_TIMELINE_H

#include "tree/trace.h"

/* All are unions over every stream and device. Compute, the two exposed times and idle add up to
 * the total. */
typedef struct {
    int64_t compute_ns, exposed_comm_ns, exposed_memcpy_ns;
    int64_t busy_ns, idle_ns, total_ns;
    int64_t comm_ns, memcpy_ns;
    int64_t short_idle_ns; /* the part of idle time in gaps below the threshold */
} tl_gpu_times;

tl_gpu_times tl_gpu_times_of(const tl_trace *trace, tl_span events, int64_t short_gap_ns);

/* The GPU events that a timeline covers, in tree order: the linked ones; or all, if asked, or if
 * the trace has no runtime call, or if its profiler does not record every launch. */
tl_span tl_timeline_events(const tl_trace *trace, bool with_unlinked, tl_indices *storage);

#endif

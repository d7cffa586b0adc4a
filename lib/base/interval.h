/* Half-open intervals of time, and the length of their union. */
#ifndef TL_BASE_INTERVAL_H
#define TL_BASE_INTERVAL_H

#include "base/memory.h"

typedef struct {
    int64_t start_ns, end_ns;
} tl_interval;

typedef TL_VECTOR(tl_interval) tl_intervals;

/* Replaces the intervals with their union, in order, and returns its length. */
int64_t tl_intervals_merge(tl_intervals *intervals);

/* The length that two intervals share; 0 or less if they share none. */
static inline int64_t tl_shared_ns(tl_interval a, tl_interval b) {
    return TL_MIN(a.end_ns, b.end_ns) - TL_MAX(a.start_ns, b.start_ns);
}

#endif

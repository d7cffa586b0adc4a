/* Which GPU events run beside which: those of different streams that share at least 1 µs. */
#ifndef TL_REPORT_OVERLAP_H
#define TL_REPORT_OVERLAP_H

#include "tree/trace.h"

typedef struct tl_overlaps tl_overlaps;

/* Among `events`. Borrows the trace. */
tl_overlaps *tl_overlaps_find(const tl_trace *trace, tl_span events);

/* Accepts NULL. */
void tl_overlaps_free(tl_overlaps *overlaps);

/* The events of one name that run beside an instance. Its figures are means over the pairs. */
typedef struct {
    uint32_t event; /* the first */
    int64_t dur_ns;
    double fraction; /* of the instance's time */
} tl_overlapping;

/* What runs beside some events, whose union lasts `busy_ns`. Valid until the next call. */
typedef struct {
    const tl_overlapping *items;
    size_t count;
    double fraction; /* of that time, with anything beside it */
} tl_overlap;

tl_overlap tl_overlaps_of(tl_overlaps *overlaps, tl_span events, int64_t busy_ns);

#endif

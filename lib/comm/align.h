/* Pairs the kernels of two ranks by when they end, where counting them would pair the wrong ones.
 *
 * The members of a collective end together, so two ranks' ends differ by one constant, the offset
 * of their clocks. The expected offset is tried first. If it fits badly, others are found from the
 * rhythm of the ends, and the one that describes the member in the fewest bits wins. */
#ifndef TL_COMM_ALIGN_H
#define TL_COMM_ALIGN_H

#include <stdbool.h>

#include "base/memory.h"

/* How far apart kernels that belong together may seem, on clocks that agree. */
#define TL_CLOCK_SLACK_NS 50e3

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t signature; /* only timings of equal signature pair */
    uint32_t item;      /* the caller's */
    bool meets;         /* it runs at some time when its partner does */
} tl_timing;

typedef TL_VECTOR(tl_timing) tl_timings;

/* Puts timings in order of their end, as the functions below need them. */
void tl_timings_sort(tl_timings *timings);

/* Whether two timings run together, given how far the second's clock is ahead. */
bool tl_timings_meet(const tl_timing *first, const tl_timing *second, double offset_ns,
                     double slack_ns);

typedef struct {
    bool in_order;       /* the counts are equal and nothing speaks against pairing by count */
    double offset_ns;    /* how far the member's clock is ahead */
    tl_indices partners; /* for each timing of the member, its place in the reference, or TL_NONE */
} tl_alignment;

/* Neither list is empty. The caller releases `partners`. Takes time linear in the timings. */
tl_alignment tl_align(const tl_timings *reference, const tl_timings *member, double expected_ns);

#endif

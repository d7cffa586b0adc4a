/* How far each rank's clock is ahead, by the common end of synchronising collectives. */
#ifndef TL_COMM_CLOCK_H
#define TL_COMM_CLOCK_H

#include "comm/job.h"

typedef struct {
    int64_t offset_ns;       /* ahead of the reference at `origin_ns`; 0 if there is no estimate */
    double drift;            /* what it gains in a unit of time */
    int64_t origin_ns;       /* the start of the rank's first kernel */
    double spread_ns;        /* the median distance of its corrected ends from the others' */
    uint32_t reference;      /* the lowest rank that agrees with most of those it is linked to */
    size_t collective_count; /* that the estimate rests on; 0 if there is none */
    /* Members of a collective were recorded at times that do not overlap, which this mends. Ends
     * that merely differ prove nothing: a long all-reduce may end later on one rank. */
    bool is_off;
} tl_clock;

/* A clock for each rank. Release with tl_free(). */
tl_clock *tl_estimate_clocks(const tl_job *job, const tl_groups *collectives);

/* The rank whose clock is furthest off, or TL_NONE; and how many are off. */
uint32_t tl_worst_clock(const tl_job *job, const tl_clock *clocks, int64_t *off_count);

/* A time of a rank, on the clock of its reference. */
int64_t tl_corrected_ns(const tl_clock *clock, int64_t time_ns);

/* Moves every kernel to the clock of its rank's reference. */
void tl_correct_clocks(tl_job *job, const tl_clock *clocks);

#endif

/* Who waits for whom in synchronising collectives, whether one rank is steadily late, and why. */
#ifndef TL_COMM_LATENESS_H
#define TL_COMM_LATENESS_H

#include "comm/match.h"
#include "comm/stages.h"

/* A rank's delay in a collective is its start less the mean start of the other members. */
typedef struct {
    size_t collectives, times_last;
    double delay_ns, distance_ns;        /* sums of the delays, and of their sizes */
    double longest_ns, duration_ns;      /* its longest delay; its kernels */
    size_t long_delays;                  /* those that come near the longest */
    double expected_last, last_variance; /* of `times_last`, if the order were chance */
} tl_arrivals;

/* The holder frees `ranks`. */
typedef struct {
    tl_arrivals *ranks;
    size_t collectives;
    double wait_ns, duration_ns;
    /* More time is lost between the stages of a pipeline than in collectives. A collective that
     * spans stages then tells only which finishes last, and counts for no rank. */
    bool is_pipeline;
    uint32_t latest; /* the rank with the greatest mean delay; TL_NONE if none has any */
    bool is_straggler;
} tl_lateness;

tl_lateness tl_lateness_of(const tl_job *job, const tl_matching *matching, const tl_stages *stages);

static inline double tl_mean_delay_ns(const tl_arrivals *rank) {
    return rank->collectives ? rank->delay_ns / (double)rank->collectives : 0;
}

/* Whether a rank is steadily late, and nearly as late as the straggler. */
bool tl_is_as_late(const tl_lateness *all, uint32_t rank);

/* What a rank spends more of a step on than the median of its peers does. */
typedef struct {
    tl_text work,
        range; /* absent if there is none; the range, unless it holds most of the excess */
    double own_ns, excess_ns;
} tl_excess;

tl_excess tl_excess_of(const tl_job *job, uint32_t rank, tl_span peers);

#endif

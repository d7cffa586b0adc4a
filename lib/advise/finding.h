/* A finding: what costs time, how much of it could be saved, and what to do. Its texts and lists
 * lie in the arena of the advice that holds it. */
#ifndef TL_ADVISE_FINDING_H
#define TL_ADVISE_FINDING_H

#include "table/sheet.h"
#include "tree/trace.h"

typedef enum { TL_TIER_COMPUTE, TL_TIER_FUSION, TL_TIER_SYSTEM, TL_TIER_COUNT } tl_tier;

extern const char *const tl_tier_names[TL_TIER_COUNT];

/* Time that could be saved, in percent of the total time. NaN where there is no score. */
typedef struct {
    double low, mid, high;
} tl_score;

/* The range for a saving that a model or a second trace bounds. */
static inline tl_score tl_score_up_to(double high) {
    return (tl_score){0.75 * high, 0.875 * high, high};
}

static inline tl_score tl_score_sum(tl_score a, tl_score b) {
    return (tl_score){a.low + b.low, a.mid + b.mid, a.high + b.high};
}

typedef enum { TL_BOUND_UNMODELED, TL_BOUND_UNKNOWN, TL_BOUND_COMPUTE, TL_BOUND_MEMORY } tl_bound;

extern const char *const tl_bound_names[TL_BOUND_MEMORY + 1];

typedef enum { TL_CONFIDENCE_LOW, TL_CONFIDENCE_MEDIUM, TL_CONFIDENCE_HIGH } tl_confidence;

extern const char *const tl_confidence_names[TL_CONFIDENCE_HIGH + 1];

typedef struct {
    tl_tier tier;
    uint32_t priority; /* within its tier, from 1 */
    tl_text rule;      /* a category, a pattern of fusion, or the name of a system rule */
    tl_text title, evidence, cause, remedy, command;
    tl_score score;
    double impact; /* what ranks it: the score's mid, or the ceiling of a system finding */
    double cap;    /* the most that the host lets it gain, if that is less; else NaN */
    bool of_host;  /* it is about the host's own time, so it has no cap */
    int64_t time_ns, count;

    /* Compute. */
    tl_span rows; /* of the advice, best first */
    tl_bound bound;
    const char *library, *band; /* the band of efficiency is NULL if it groups by none */
    double efficiency;          /* in percent; NaN if the score is a guess */
    uint32_t shared_with;       /* the priority of a fusion finding with the same events, or 0 */

    /* Fusion. */
    tl_text site;
    tl_span events[2]; /* of the first call, in each trace */
    uint32_t modelled_count;
    tl_confidence confidence;

    /* System: its evidence as a table, which the advice owns. */
    tl_sheet *table;
} tl_finding;

#endif

/* Chains: short lists of GPU events at one site of the code that could be fewer kernels. */
#ifndef TL_ADVISE_CHAIN_H
#define TL_ADVISE_CHAIN_H

#include "advise/advice.h"

enum { TL_LONGEST_CHAIN = 15 };

typedef struct {
    uint32_t site;
    uint32_t first, count; /* its run of the chains' `events` */
    bool of_siblings;      /* only the site's own single-kernel ops, not all below it */
    double saving_ns;
} tl_chain;

/* In tree order of their sites. The holder releases it and its events. */
typedef struct {
    tl_chain *items;
    size_t count, capacity;
    tl_indices events;
} tl_chains;

static inline tl_span tl_chain_events(const tl_chains *chains, const tl_chain *chain) {
    return (tl_span){chains->events.items + chain->first, chain->count};
}

/* By the models; or, if the report has one, by comparison with a second trace. */
tl_chains tl_find_chains(tl_advice *advice);

/* Whether a kernel's owner has bytes; and whether it multiplies matrices. */
bool tl_is_modelled(const tl_advice *advice, uint32_t event);
bool tl_is_matrix(tl_advice *advice, uint32_t event);

/* The second trace's events that match these, in `found`, which has room for a chain. Returns
 * their number, or SIZE_MAX if they do not fit. */
size_t tl_counterparts(const tl_advice *advice, tl_span events, uint32_t *found);

#endif

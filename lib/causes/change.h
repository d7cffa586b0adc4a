/* A change to one source: factors for the time of GPU events and of the host. Factors multiply. */
#ifndef TL_CAUSES_CHANGE_H
#define TL_CAUSES_CHANGE_H

#include "causes/causes.h"

typedef struct {
    const tl_causes *causes;
    double *factors;   /* by point, from the source's first to the graph's last */
    int64_t *times_ns; /* by point, once it has been predicted */
} tl_scaling;

/* Every factor is 1. It borrows the causes. */
tl_scaling tl_scaling_open(const tl_causes *causes);
void tl_scaling_free(tl_scaling *change);

/* Makes every factor 1 again. */
void tl_scaling_reset(tl_scaling *change);

/* Scales a GPU event's own time; of a collective whose members are known, only the transfer. */
void tl_scale_event(tl_scaling *change, uint32_t event, double factor);

/* Scales the host's own time, once, while any node is open that is `chosen`. NULL stands for all
 * of it, even where nothing is open. */
void tl_scale_host(tl_scaling *change, const bool *chosen, double factor);

/* The calls that are `chosen` no longer wait for the GPU. A full queue still holds a launch. */
void tl_remove_waits(tl_scaling *change, const bool *chosen);

#endif

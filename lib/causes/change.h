/* A change to one source: factors for the time of GPU events and of the host. Factors multiply. */
#ifndef TL_CAUSES_CHANGE_H
#define TL_CAUSES_CHANGE_H

#include "account/labels.h"
#include "causes/causes.h"

typedef struct {
    const tl_causes *causes;
    double *factors; /* by point, from the source's first to the graph's last */
    /* Private. What scales look through, kept from the first that asks. */
    tl_id *names;                  /* by node */
    tl_id *labels[TL_LABEL_COUNT]; /* by event */
} tl_scaling;

/* Every factor is 1. It borrows the causes. */
tl_scaling tl_scaling_open(const tl_causes *causes);
void tl_scaling_free(tl_scaling *change);

/* Makes every factor 1 again. */
void tl_scaling_reset(tl_scaling *change);

/* Scales the own time of the GPU events whose label fits a glob; of a collective whose members are
 * known, only the transfer. The labeller must be of the causes' account. Returns how many fit. */
size_t tl_scale_events(tl_scaling *change, tl_labeller *labeller, tl_label label, const char *glob,
                       double factor);

/* Scales the host's own time, once, while any node is open whose name fits a glob. NULL stands for
 * all of it, even where nothing is open. Returns how many nodes fit. */
size_t tl_scale_host(tl_scaling *change, const char *glob, double factor);

/* The blocking calls that fit a glob, or lie below a node that does, no longer wait for the GPU. A
 * full queue still holds a launch. Returns how many there are. */
size_t tl_remove_waits(tl_scaling *change, const char *glob);

#endif

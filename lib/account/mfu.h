/* Model FLOPs utilisation: the time that a step's matrix work would take at the datasheet's peaks,
 * as a share of the step. */
#ifndef TL_ACCOUNT_MFU_H
#define TL_ACCOUNT_MFU_H

#include "account/flops.h"

typedef struct {
    double gflops;  /* of a steady step; NaN if no event has any */
    double percent; /* NaN where it would mislead */
    tl_text basis;  /* what it rests on, or why it is left out; lies in the arena */
} tl_mfu;

tl_mfu tl_mfu_of(const tl_account *account, const tl_gpu_account *gpu, const tl_costs *costs,
                 const tl_event_cost *by_event, tl_arena *arena);

#endif

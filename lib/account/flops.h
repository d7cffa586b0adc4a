/* The FLOPs and bytes of each GPU event, from the model of the op that launched it. */
#ifndef TL_ACCOUNT_FLOPS_H
#define TL_ACCOUNT_FLOPS_H

#include "account/account.h"
#include "model/costs.h"

typedef struct tl_event_cost {
    tl_flops_bytes work; /* NaN where no model applies */
    tl_text spec;
    bool from_config;
} tl_event_cost;

/* By event. Work under nested ops counts once, with the outermost that has figures, and goes to
 * that op's main kernels in proportion to their time. A model config overrides the ops. The costs
 * own the array. */
const tl_event_cost *tl_flops_of_events(tl_account *account, tl_costs *costs);

#endif

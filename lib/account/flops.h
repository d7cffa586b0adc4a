/* The FLOPs and bytes of each GPU event, from the model of the op that launched it. */
#ifndef TL_ACCOUNT_FLOPS_H
#define TL_ACCOUNT_FLOPS_H

#include "account/account.h"
#include "model/costs.h"

/* By event; NaN where no model applies. Work under nested ops counts once, with the outermost that
 * has figures, and goes to that op's main kernels in proportion to their time. The caller frees the
 * array. */
tl_flops_bytes *tl_flops_of_events(const tl_account *account, tl_costs *costs);

#endif

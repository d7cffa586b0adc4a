/* What a trace says of the collective that a GPU event belongs to. */
#ifndef TL_ACCOUNT_COLLECTIVES_H
#define TL_ACCOUNT_COLLECTIVES_H

#include "account/account.h"
#include "formats/vendor.h"

/* Set the first member; the holder frees it. */
typedef struct {
    const tl_account *account;
    /* Private. */
    uint32_t *described_ops, *ops; /* by node */
    tl_indices ranges;             /* by thread and start */
} tl_collective_finder;

void tl_collective_finder_free(tl_collective_finder *finder);

/* The tags that describe it: its kernel's, else its op's; else absent. */
tl_text tl_collective_args(tl_collective_finder *finder, uint32_t event);

/* The node of the range like "nccl:all_reduce" in which it was launched; or TL_NONE. */
uint32_t tl_collective_range(tl_collective_finder *finder, uint32_t event);

/* From those args, else that range, else the name of its kernel, else that of its op. */
tl_collective_kind tl_collective_of(tl_collective_finder *finder, uint32_t event);

#endif

/* Which runtime calls hold the host until the GPU has caught up. */
#ifndef TL_CAUSES_CALLS_H
#define TL_CAUSES_CALLS_H

#include "tree/names.h"
#include "tree/trace.h"

/* What a call waits for, by its name and by the copy that it launches. */
tl_wait_kind tl_wait_kind_of(const tl_trace *trace, uint32_t call);

#endif

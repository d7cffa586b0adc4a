/* Which runtime calls hold the host until the GPU has caught up. */
#ifndef TL_ACCOUNT_BLOCKING_H
#define TL_ACCOUNT_BLOCKING_H

#include "tree/names.h"
#include "tree/trace.h"

/* What a call waits for, by its name and by the copy that it launches. */
tl_wait_kind tl_wait_kind_of(const tl_trace *trace, uint32_t call);

/* The part of a blocking download that its call spent waiting for the copy's turn. It is empty for
 * any other call: before an upload starts, the host may be staging it. */
tl_interval tl_wait_for_download(const tl_trace *trace, uint32_t call);

#endif

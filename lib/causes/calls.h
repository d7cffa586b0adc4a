/* Which runtime calls hold the host until the GPU has caught up. */
#ifndef TL_CAUSES_CALLS_H
#define TL_CAUSES_CALLS_H

#include "tree/trace.h"

typedef enum {
    TL_WAIT_NONE,
    TL_WAIT_DEVICE,
    TL_WAIT_FREE,
    TL_WAIT_STREAM,
    TL_WAIT_EVENT,
    TL_WAIT_COPY,
    TL_WAIT_QUEUE, /* any call can be held by a full queue, so no name says this */
} tl_wait_kind;

/* What a call waits for, if there is anything to wait for. */
tl_wait_kind tl_wait_kind_of(const tl_trace *trace, uint32_t call);

#endif

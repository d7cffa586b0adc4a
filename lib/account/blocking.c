#include "account/blocking.h"

#include "formats/vendor.h"

enum { LONG_COPY_CALL_NS = 50000 };

/* The driver reads or fills pageable memory while the caller waits, but for small uploads. */
static bool copy_blocks(const tl_trace *trace, uint32_t call, uint32_t copy) {
    tl_text name = tl_node_name(trace, copy);
    if (!tl_is_asynchronous_call(tl_node_name(trace, call)))
        return true;
    return tl_copy_is_pageable(name) &&
           (tl_copy_direction(name, tl_node_tags(trace, copy)) == TL_DEVICE_TO_HOST ||
            (tl_node_at(trace, call)->dur_ns > LONG_COPY_CALL_NS &&
             tl_node_at(trace, copy)->start_ns < tl_node_end_ns(trace, call)));
}

tl_wait_kind tl_wait_kind_of(const tl_trace *trace, uint32_t call) {
    tl_text name = tl_node_name(trace, call);
    tl_span events = tl_node_gpu(trace, call);
    if (events.count)
        return tl_is_copy_call(name) && copy_blocks(trace, call, events.items[0]) ? TL_WAIT_COPY
                                                                                  : TL_WAIT_NONE;
    return tl_wait_kind_named(name);
}

tl_interval tl_wait_for_download(const tl_trace *trace, uint32_t call) {
    tl_interval time = tl_node_interval(trace, call);
    if (tl_wait_kind_of(trace, call) != TL_WAIT_COPY)
        return (tl_interval){0};
    uint32_t copy = tl_node_gpu(trace, call).items[0];
    time.end_ns = TL_MIN(time.end_ns, tl_node_at(trace, copy)->start_ns);
    return time.end_ns > tl_add(time.start_ns, LONG_COPY_CALL_NS) &&
                   tl_copy_direction(tl_node_name(trace, copy), tl_node_tags(trace, copy)) ==
                       TL_DEVICE_TO_HOST
               ? time
               : (tl_interval){0};
}

#include "tree/timeline.h"

/* Adds the events of one class to a union, and returns its new length. */
static int64_t add_class(const tl_trace *trace, tl_span events, tl_gpu_class class,
                         tl_intervals *all, int64_t *own_ns) {
    tl_intervals own = {0};
    TL_EACH(event, events)
        if (tl_node_at(trace, *event)->gpu_class == class)
            TL_PUSH(own, tl_node_interval(trace, *event));
    *own_ns = tl_intervals_merge(&own);
    TL_EACH(interval, own)
        TL_PUSH(*all, *interval);
    TL_RELEASE(own);
    return tl_intervals_merge(all);
}

tl_gpu_times tl_gpu_times_of(const tl_trace *trace, tl_span events, int64_t short_gap_ns) {
    tl_gpu_times times = {0};
    tl_intervals all = {0};
    add_class(trace, events, TL_CLASS_COMPUTE, &all, &times.compute_ns);
    int64_t with_comm_ns = add_class(trace, events, TL_CLASS_COMM, &all, &times.comm_ns);
    times.busy_ns = add_class(trace, events, TL_CLASS_MEMCPY, &all, &times.memcpy_ns);
    times.exposed_comm_ns = with_comm_ns - times.compute_ns;
    times.exposed_memcpy_ns = times.busy_ns - with_comm_ns;
    for (size_t i = 1; i < all.count; i++) {
        int64_t gap_ns = all.items[i].start_ns - all.items[i - 1].end_ns;
        times.idle_ns += gap_ns;
        times.short_idle_ns += gap_ns < short_gap_ns ? gap_ns : 0;
    }
    times.total_ns = times.busy_ns + times.idle_ns;
    TL_RELEASE(all);
    return times;
}

tl_span tl_timeline_events(const tl_trace *trace, bool with_unlinked, tl_indices *storage) {
    if (with_unlinked || tl_facts_count_unlinked(&trace->facts))
        return (tl_span){trace->gpu.items, trace->gpu.count};
    storage->count = 0;
    TL_EACH(event, trace->gpu)
        if (tl_node_at(trace, *event)->parent != TL_NONE || !trace->kind_counts[TL_KIND_API])
            TL_PUSH(*storage, *event);
    return (tl_span){storage->items, storage->count};
}

#include "account/collectives.h"

#include "base/sort.h"
#include "tree/lineage.h"

enum { NAMING_LEVELS = 2 };

static bool has_collective_args(tl_text tags) {
    return tl_collective_name(tags).data;
}

static int by_thread_and_start(const void *trace, uint32_t a, uint32_t b) {
    const tl_node *left = tl_node_at(trace, a);
    const tl_node *right = tl_node_at(trace, b);
    return left->thread != right->thread ? TL_COMPARE(left->thread, right->thread)
                                         : TL_COMPARE(left->start_ns, right->start_ns);
}

/* Older profilers file PyTorch's ranges as ops. */
static void prepare(tl_collective_finder *finder) {
    const tl_trace *trace = finder->account->trace;
    if (finder->described_ops)
        return;
    finder->described_ops = tl_nearest_tagged(trace, has_collective_args);
    bool *names_range = TL_NEW(bool, tl_strings_count(&trace->strings));
    for (tl_id name = 0; name < tl_strings_count(&trace->strings); name++)
        names_range[name] = tl_range_collective(tl_string(&trace->strings, name)).size;
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        tl_kind kind = tl_node_at(trace, node)->kind;
        if ((kind == TL_KIND_RANGE || kind == TL_KIND_OP) &&
            names_range[tl_node_at(trace, node)->name])
            TL_PUSH(finder->ranges, node);
    }
    tl_free(names_range);
    tl_sort(finder->ranges.items, finder->ranges.count, by_thread_and_start, trace);
}

void tl_collective_finder_free(tl_collective_finder *finder) {
    tl_free(finder->described_ops);
    tl_free(finder->ops);
    TL_RELEASE(finder->ranges);
}

tl_text tl_collective_args(tl_collective_finder *finder, uint32_t event) {
    const tl_trace *trace = finder->account->trace;
    tl_text tags = tl_node_tags(trace, trace->gpu.items[event]);
    if (tl_collective_name(tags).data)
        return tags;
    prepare(finder);
    uint32_t op = finder->described_ops[event];
    return op == TL_NONE ? TL_ABSENT : tl_node_tags(trace, op);
}

uint32_t tl_collective_range(tl_collective_finder *finder, uint32_t event) {
    const tl_trace *trace = finder->account->trace;
    uint32_t launch = finder->account->events[event].launch;
    if (launch == TL_NONE)
        return TL_NONE;
    prepare(finder);
    size_t after = 0;
    for (size_t end = finder->ranges.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (by_thread_and_start(trace, finder->ranges.items[middle], launch) <= 0)
            after = middle + 1;
        else
            end = middle;
    }
    if (!after)
        return TL_NONE;
    uint32_t range = finder->ranges.items[after - 1];
    return tl_node_at(trace, range)->thread == tl_node_at(trace, launch)->thread &&
                   tl_node_end_ns(trace, range) > tl_node_at(trace, launch)->start_ns
               ? range
               : TL_NONE;
}

static tl_collective_kind kind_of_node(const tl_trace *trace, uint32_t node) {
    return node == TL_NONE ? TL_COLLECTIVE_UNKNOWN
                           : tl_collective_kind_of(tl_node_name(trace, node));
}

/* NCCL runs an all-to-all as a SendRecv kernel, so there the op says more. */
tl_collective_kind tl_collective_of(tl_collective_finder *finder, uint32_t event) {
    const tl_trace *trace = finder->account->trace;
    tl_collective_kind kind =
        tl_collective_kind_of(tl_collective_name(tl_collective_args(finder, event)));
    if (kind == TL_COLLECTIVE_UNKNOWN)
        kind = kind_of_node(trace, tl_collective_range(finder, event));
    if (kind != TL_COLLECTIVE_UNKNOWN)
        return kind;
    kind = kind_of_node(trace, trace->gpu.items[event]);
    if (kind != TL_COLLECTIVE_UNKNOWN && kind != TL_COLLECTIVE_SEND_RECV)
        return kind;
    /* A collective's copies lie in ops of their own, below the one that names it. */
    if (!finder->ops)
        finder->ops = tl_nearest_ops(trace);
    tl_collective_kind above = TL_COLLECTIVE_UNKNOWN;
    uint32_t op = trace->gpu.items[event];
    for (int level = 0; level < NAMING_LEVELS && !above && op != TL_NONE; level++)
        above = kind_of_node(trace, op = finder->ops[op]);
    return kind == TL_COLLECTIVE_UNKNOWN || above == TL_COLLECTIVE_ALL_TO_ALL ? above : kind;
}

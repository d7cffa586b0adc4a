/* On random trees, the busy time of each subtree is that of a plain union. */
#include "check.h"
#include "tree/lineage.h"

enum { SPAN_NS = 600, LONGEST_NS = 60 };

static void close_top(tl_trace *trace, tl_indices *open) {
    trace->nodes.items[open->items[--open->count]].end = (uint32_t)trace->nodes.count;
}

static tl_trace random_trace(uint32_t size, uint64_t *seed) {
    tl_trace trace = {0};
    tl_indices open = {0};
    for (uint32_t index = 0; index < size; index++) {
        while (open.count && next_random(seed) % 4 == 0)
            close_top(&trace, &open);
        tl_node node = {.parent = open.count ? TL_LAST(open) : TL_NONE,
                        .end = index + 1,
                        .first_gpu = (uint32_t)trace.gpu.count};
        node.kind = next_random(seed) % 2 ? TL_KIND_OP : TL_KIND_KERNEL;
        node.start_ns = (int64_t)(next_random(seed) % SPAN_NS);
        node.dur_ns = (int64_t)(next_random(seed) % LONGEST_NS);
        TL_PUSH(trace.nodes, node);
        if (node.kind == TL_KIND_OP)
            TL_PUSH(open, index);
        else
            TL_PUSH(trace.gpu, index);
    }
    while (open.count)
        close_top(&trace, &open);
    TL_RELEASE(open);
    return trace;
}

int main(void) {
    uint64_t seed = 5;
    tl_intervals scratch = {0};
    for (uint32_t round = 0; round < 400; round++) {
        tl_trace trace = random_trace(round ? round : 10000, &seed);
        int64_t *busy_ns = tl_subtree_busy_ns(&trace);
        for (uint32_t node = 0; node < trace.nodes.count; node++)
            CHECK(busy_ns[node] == tl_busy_ns(&trace, tl_node_gpu(&trace, node), &scratch));
        tl_free(busy_ns);
        tl_trace_free(&trace);
    }
    TL_RELEASE(scratch);
    return check_status();
}

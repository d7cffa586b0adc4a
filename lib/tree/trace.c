#include "tree/trace.h"

void tl_trace_free(tl_trace *trace) {
    tl_facts_free(&trace->facts);
    tl_strings_free(&trace->strings);
    TL_RELEASE(trace->nodes);
    TL_RELEASE(trace->threads);
    TL_RELEASE(trace->gpu);
    TL_RELEASE(trace->gpu_steps);
    TL_RELEASE(trace->backward);
    TL_RELEASE(trace->kinds_of_name);
    tl_arena_free(&trace->arena);
    *trace = (tl_trace){0};
}

bool tl_trace_may_have(const tl_trace *trace, tl_kind kind, bool (*passes)(tl_text name)) {
    for (tl_id name = 0; name < trace->kinds_of_name.count; name++)
        if (trace->kinds_of_name.items[name] >> kind & 1 &&
            passes(tl_string(&trace->strings, name)))
            return true;
    return false;
}

int64_t tl_busy_ns(const tl_trace *trace, tl_span nodes, tl_intervals *scratch) {
    scratch->count = 0;
    TL_EACH(node, nodes)
        TL_PUSH(*scratch, tl_node_interval(trace, *node));
    return nodes.count == 1 ? tl_node_at(trace, *nodes.items)->dur_ns : tl_intervals_merge(scratch);
}

tl_keys tl_uid_keys(const void *trace, uint32_t node) {
    return (tl_keys){tl_node_at(trace, node)->uid};
}

tl_keys tl_start_keys(const void *trace, uint32_t node) {
    return (tl_keys){tl_node_at(trace, node)->start_ns, tl_node_at(trace, node)->uid};
}

int tl_by_uid(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_node_at(trace, a)->uid, tl_node_at(trace, b)->uid);
}

int tl_by_start(const void *trace, uint32_t a, uint32_t b) {
    int order = TL_COMPARE(tl_node_at(trace, a)->start_ns, tl_node_at(trace, b)->start_ns);
    return order ? order : tl_by_uid(trace, a, b);
}

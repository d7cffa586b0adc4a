#include "diff/launcher.h"

static bool is_passed_over(const tl_trace *trace, uint32_t node) {
    const tl_node *at = tl_node_at(trace, node);
    return at->kind == TL_KIND_FRAME || at->flags & TL_NODE_ISOLATING ||
           (at->kind == TL_KIND_OP && tl_text_is(tl_node_name(trace, node), "execute"));
}

tl_groups tl_group_by_launcher(const tl_trace *trace, tl_span events) {
    /* By node: the op that a call directly below it is credited to, or TL_NONE. */
    uint32_t *credited = TL_NEW(uint32_t, trace->nodes.count);
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        if (is_passed_over(trace, node))
            credited[node] = at->parent == TL_NONE ? TL_NONE : credited[at->parent];
        else
            credited[node] = at->kind == TL_KIND_OP ? node : TL_NONE;
    }
    tl_indices launched = {0};
    tl_indices launchers = {0};
    TL_EACH(event, events) {
        if (tl_node_at(trace, *event)->gpu_class == TL_CLASS_COMM)
            continue;
        uint32_t call = tl_node_at(trace, *event)->parent;
        uint32_t above = call != TL_NONE && tl_node_at(trace, call)->kind == TL_KIND_API
                             ? tl_node_at(trace, call)->parent
                             : call;
        uint32_t op = above == TL_NONE ? TL_NONE : credited[above];
        TL_PUSH(launched, *event);
        TL_PUSH(launchers, op != TL_NONE ? op : call != TL_NONE ? call : *event);
    }
    tl_groups groups =
        tl_group_by_number(launchers.items, trace->nodes.count, launched.items, launched.count);
    free(credited);
    TL_RELEASE(launched);
    TL_RELEASE(launchers);
    return groups;
}

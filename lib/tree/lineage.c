#include "tree/lineage.h"

#include "base/map.h"
#include "tree/names.h"

uint32_t *tl_nearest(const tl_trace *trace, tl_node_test stops, void *context) {
    uint32_t *above =
        memset(TL_NEW(uint32_t, trace->nodes.count), 0xFF, trace->nodes.count * sizeof *above);
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        if (tl_node_at(trace, node)->end == node + 1)
            continue;
        uint32_t nearest = stops(trace, node, context) ? node : above[node];
        TL_EACH_CHILD(child, trace, node)
            above[child] = nearest;
    }
    return above;
}

static bool is_op(const tl_trace *trace, uint32_t node, void *unused) {
    (void)unused;
    const tl_node *at = tl_node_at(trace, node);
    return at->kind == TL_KIND_OP && !(at->flags & TL_NODE_ISOLATING);
}

static bool is_module(const tl_trace *trace, uint32_t node, void *unused) {
    (void)unused;
    return tl_node_at(trace, node)->kind == TL_KIND_FRAME &&
           tl_is_module_frame(tl_node_name(trace, node));
}

static bool may_launch(const tl_trace *trace, uint32_t node, void *unused) {
    (void)unused;
    return tl_node_at(trace, node)->kind == TL_KIND_API ||
           (is_op(trace, node, NULL) && !tl_text_is(tl_node_name(trace, node), "execute"));
}

uint32_t *tl_nearest_ops(const tl_trace *trace) {
    return tl_nearest(trace, is_op, NULL);
}

uint32_t *tl_nearest_modules(const tl_trace *trace) {
    return tl_nearest(trace, is_module, NULL);
}

uint32_t *tl_owning_modules(const tl_trace *trace) {
    uint32_t *modules = tl_nearest_modules(trace);
    tl_map forward_of = {0};
    TL_EACH(link, trace->backward)
        tl_map_set(&forward_of, link->wrapper, link->forward);
    for (uint32_t node = 0; node < trace->nodes.count && forward_of.count; node++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        if (parent == TL_NONE || modules[node] == parent)
            continue;
        uint32_t forward = tl_map_get(&forward_of, parent);
        modules[node] = modules[forward == TL_NONE ? parent : forward];
    }
    tl_map_free(&forward_of);
    return modules;
}

uint32_t *tl_launchers(const tl_trace *trace) {
    uint32_t *above = tl_nearest(trace, may_launch, NULL);
    TL_EACH(event, trace->gpu) {
        uint32_t call =
            above[*event] == TL_NONE ? tl_node_at(trace, *event)->parent : above[*event];
        if (call == TL_NONE || tl_node_at(trace, *event)->flags & TL_NODE_COLLECTIVE) {
            above[*event] = TL_NONE;
            continue;
        }
        /* Where the calls were cut from the stream, an op already stands directly above. */
        uint32_t caller = tl_node_at(trace, call)->kind == TL_KIND_API ? above[call] : TL_NONE;
        above[*event] = caller != TL_NONE && is_op(trace, caller, NULL) ? caller : call;
    }
    return above;
}

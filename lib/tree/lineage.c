#include "tree/lineage.h"

#include "tree/names.h"

typedef bool (*node_test)(const tl_trace *trace, uint32_t node);

static uint32_t *nearest(const tl_trace *trace, node_test stops) {
    uint32_t *above = TL_NEW(uint32_t, trace->nodes.count);
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        above[node] = parent == TL_NONE || stops(trace, parent) ? parent : above[parent];
    }
    return above;
}

static bool is_op(const tl_trace *trace, uint32_t node) {
    const tl_node *at = tl_node_at(trace, node);
    return at->kind == TL_KIND_OP && !(at->flags & TL_NODE_ISOLATING);
}

static bool is_module(const tl_trace *trace, uint32_t node) {
    return tl_node_at(trace, node)->kind == TL_KIND_FRAME &&
           tl_is_module_frame(tl_node_name(trace, node));
}

static bool may_launch(const tl_trace *trace, uint32_t node) {
    return tl_node_at(trace, node)->kind == TL_KIND_API ||
           (is_op(trace, node) && !tl_text_is(tl_node_name(trace, node), "execute"));
}

uint32_t *tl_nearest_ops(const tl_trace *trace) {
    return nearest(trace, is_op);
}

uint32_t *tl_nearest_modules(const tl_trace *trace) {
    return nearest(trace, is_module);
}

uint32_t *tl_launchers(const tl_trace *trace) {
    uint32_t *above = nearest(trace, may_launch);
    TL_EACH(event, trace->gpu) {
        uint32_t call =
            above[*event] == TL_NONE ? tl_node_at(trace, *event)->parent : above[*event];
        if (call == TL_NONE || tl_node_at(trace, *event)->gpu_class == TL_CLASS_COMM) {
            above[*event] = TL_NONE;
            continue;
        }
        /* Where the calls were cut from the stream, an op already stands directly above. */
        uint32_t caller = tl_node_at(trace, call)->kind == TL_KIND_API ? above[call] : TL_NONE;
        above[*event] = caller != TL_NONE && is_op(trace, caller) ? caller : call;
    }
    return above;
}

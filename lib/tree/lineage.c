#include "tree/lineage.h"

#include "base/map.h"
#include "tree/names.h"

/* Inlined, it calls no function for a test of this file. */
static inline __attribute__((always_inline)) uint32_t *nearest(const tl_trace *trace,
                                                               tl_node_test stops, void *context) {
    uint32_t *above = tl_resize(NULL, trace->nodes.count, sizeof *above);
    /* A first child follows its parent, and its siblings have what it has. */
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        above[node] = parent == TL_NONE               ? TL_NONE
                      : parent + 1 < node             ? above[parent + 1]
                      : stops(trace, parent, context) ? parent
                                                      : above[parent];
    }
    return above;
}

uint32_t *tl_nearest(const tl_trace *trace, tl_node_test stops, void *context) {
    return nearest(trace, stops, context);
}

static inline __attribute__((always_inline)) uint32_t *
nearest_to_events(const tl_trace *trace, tl_node_test stops, void *context) {
    uint32_t *above = tl_resize(NULL, trace->gpu.count, sizeof *above);
    tl_indices open = {0};
    for (uint32_t node = 0, event = 0; event < trace->gpu.count;) {
        while (open.count && tl_node_at(trace, TL_LAST(open))->end <= node)
            open.count--;
        uint32_t end = tl_node_at(trace, node)->end;
        if (node == trace->gpu.items[event])
            above[event++] = open.count ? TL_LAST(open) : TL_NONE;
        else if (end <= trace->gpu.items[event])
            node = end - 1;
        else if (stops(trace, node, context))
            TL_PUSH(open, node);
        node++;
    }
    TL_RELEASE(open);
    return above;
}

uint32_t *tl_nearest_to_events(const tl_trace *trace, tl_node_test stops, void *context) {
    return nearest_to_events(trace, stops, context);
}

typedef struct {
    bool (*passes)(tl_text text);
    bool reads_tags;
    uint8_t *verdicts; /* by string: 0 until it is tested, and then the result plus one */
} text_test;

static bool passes_by_text(const tl_trace *trace, uint32_t node, void *context) {
    const text_test *test = context;
    const tl_node *op = tl_node_at(trace, node);
    tl_id text = test->reads_tags ? op->tags : op->name;
    if (op->kind != TL_KIND_OP)
        return false;
    if (!test->verdicts[text])
        test->verdicts[text] = 1 + test->passes(tl_string(&trace->strings, text));
    return test->verdicts[text] > 1;
}

static uint32_t *nearest_by_text(const tl_trace *trace, bool (*passes)(tl_text), bool reads_tags) {
    text_test test = {passes, reads_tags, TL_NEW(uint8_t, tl_strings_count(&trace->strings))};
    uint32_t *above = nearest_to_events(trace, passes_by_text, &test);
    tl_free(test.verdicts);
    return above;
}

uint32_t *tl_nearest_named(const tl_trace *trace, bool (*passes)(tl_text name)) {
    return nearest_by_text(trace, passes, false);
}

uint32_t *tl_nearest_tagged(const tl_trace *trace, bool (*passes)(tl_text tags)) {
    return nearest_by_text(trace, passes, true);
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

uint32_t *tl_nearest_ops(const tl_trace *trace) {
    return nearest(trace, is_op, NULL);
}

uint32_t *tl_nearest_modules(const tl_trace *trace) {
    return nearest(trace, is_module, NULL);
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

tl_lineage tl_lineage_below(const tl_trace *trace, tl_lineage above, uint32_t node) {
    if (tl_node_at(trace, node)->kind == TL_KIND_API) {
        bool is_called_by_op = above.caller != TL_NONE && is_op(trace, above.caller, NULL);
        return (tl_lineage){above.op, node, is_called_by_op ? above.caller : node};
    }
    if (!is_op(trace, node, NULL))
        return above;
    return tl_text_is(tl_node_name(trace, node), "execute")
               ? (tl_lineage){node, above.caller, above.launcher}
               : (tl_lineage){node, node, node};
}

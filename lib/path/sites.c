#include "path/sites.h"

#include "tree/names.h"

enum { UNSEEN, USER_CODE, OTHER_CODE };

void tl_sites_free(tl_sites *sites) {
    for (int layer = 0; layer < TL_SITE_LAYERS; layer++)
        TL_RELEASE(sites->layers[layer]);
}

static void build(tl_sites *sites) {
    const tl_trace *trace = sites->trace;
    tl_indices nodes[TL_SITE_LAYERS] = {{0}};
    uint8_t *code = TL_NEW(uint8_t, tl_strings_count(&trace->strings));
    uint32_t root_end = 0;
    for (uint32_t index = 0; index < trace->nodes.count; index++) {
        const tl_node *node = tl_node_at(trace, index);
        if (node->kind == TL_KIND_FRAME) {
            if (code[node->name] == UNSEEN)
                code[node->name] =
                    tl_is_user_frame(tl_node_name(trace, index)) ? USER_CODE : OTHER_CODE;
            if (code[node->name] == USER_CODE)
                TL_PUSH(nodes[TL_SITE_FRAME], index);
        } else if (node->kind == TL_KIND_RANGE && !tl_is_step(trace, index)) {
            TL_PUSH(nodes[TL_SITE_RANGE], index);
        } else if (index >= root_end && tl_kind_is_host(node->kind) &&
                   !(node->flags & TL_NODE_UNTIMED) && !tl_is_step(trace, index)) {
            TL_PUSH(nodes[TL_SITE_ROOT], index);
            root_end = node->end;
        }
    }
    for (int layer = 0; layer < TL_SITE_LAYERS; layer++) {
        tl_cover_nodes(&sites->layers[layer], trace, nodes[layer].items, nodes[layer].count);
        TL_RELEASE(nodes[layer]);
    }
    tl_free(code);
    sites->built = true;
}

tl_site tl_site_at(tl_sites *sites, tl_site_layer first, uint32_t thread, int64_t time_ns) {
    if (!sites->built)
        build(sites);
    int64_t until_ns = INT64_MAX;
    for (tl_site_layer layer = first; layer < TL_SITE_LAYERS; layer++) {
        const tl_stretch *next = tl_cover_from(&sites->layers[layer], thread, time_ns);
        if (next && next->start_ns <= time_ns)
            return (tl_site){next->node, TL_MIN(until_ns, next->end_ns)};
        if (next)
            until_ns = TL_MIN(until_ns, next->start_ns);
    }
    return (tl_site){TL_NONE, until_ns};
}

uint32_t tl_site_of(tl_sites *sites, tl_site_layer first, uint32_t node) {
    const tl_node *at = tl_node_at(sites->trace, node);
    return tl_site_at(sites, first, at->thread, at->start_ns).node;
}

tl_text tl_site_name(const tl_trace *trace, uint32_t node) {
    return node == TL_NONE ? TL_TEXT("(untraced)") : tl_node_name(trace, node);
}

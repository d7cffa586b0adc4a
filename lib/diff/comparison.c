#include "diff/comparison.h"

#include "base/map.h"

static uint32_t *find_owners(const tl_merged_tree *tree, size_t side) {
    const tl_trace *trace = tree->outlines[side].trace;
    uint32_t *owners = TL_NEW(uint32_t, trace->gpu.count);
    for (size_t i = 0; i < trace->gpu.count; i++)
        owners[i] = TL_NONE;
    for (uint32_t number = 0; number < tree->matches.count; number++) {
        const tl_merged_node *match = &tree->matches.items[number];
        uint32_t node = match->nodes[side];
        bool paired = tl_is_pair(match);
        if (node == TL_NONE || (paired && !tl_kind_is_gpu(tl_node_at(trace, node)->kind)))
            continue;
        tl_span events = tl_node_gpu(trace, node);
        TL_EACH(event, events)
            owners[tl_node_at(trace, *event)->first_gpu] =
                paired || match->parent == TL_NONE ? number : match->parent;
    }
    return owners;
}

static tl_groups group_by_owner(const tl_merged_tree *tree, size_t side, const uint32_t *owners,
                                bool needs_op) {
    const tl_outline *outline = &tree->outlines[side];
    tl_indices events = {0};
    tl_indices numbers = {0};
    for (size_t i = 0; i < outline->trace->gpu.count; i++) {
        uint32_t event = outline->trace->gpu.items[i];
        if (owners[i] != TL_NONE && (!needs_op || outline->ops[event] != TL_NONE)) {
            TL_PUSH(events, event);
            TL_PUSH(numbers, owners[i]);
        }
    }
    tl_groups groups =
        tl_group_by_number(numbers.items, tree->matches.count, events.items, events.count);
    TL_RELEASE(events);
    TL_RELEASE(numbers);
    return groups;
}

static tl_comparison_side make_side(const tl_merged_tree *tree, size_t side) {
    tl_comparison_side made = {.owners = find_owners(tree, side),
                               .busy_ns = TL_NEW(int64_t, tree->matches.count)};
    made.owned = group_by_owner(tree, side, made.owners, true);
    tl_groups all = group_by_owner(tree, side, made.owners, false);
    tl_intervals scratch = {0};
    for (size_t number = 0; number < all.count; number++)
        if (tl_group_span(&made.owned, number).count)
            made.busy_ns[number] =
                tl_busy_ns(tree->outlines[side].trace, tl_group_span(&all, number), &scratch);
    TL_RELEASE(scratch);
    tl_groups_free(&all);
    return made;
}

int64_t tl_duration_sum_ns(const tl_trace *trace, tl_span events) {
    int64_t sum_ns = 0;
    TL_EACH(event, events)
        sum_ns = tl_add(sum_ns, tl_node_at(trace, *event)->dur_ns);
    return sum_ns;
}

tl_comparison *tl_comparison_new(const tl_trace *first, const tl_trace *second) {
    tl_comparison *comparison = TL_NEW(tl_comparison, 1);
    tl_merge_trees(&comparison->tree, first, second);
    for (size_t side = 0; side < TL_SIDES; side++)
        comparison->sides[side] = make_side(&comparison->tree, side);
    size_t count = comparison->tree.matches.count;
    comparison->first_kernel_ns = TL_NEW(int64_t, count);
    for (uint32_t number = 0; number < count; number++)
        comparison->first_kernel_ns[number] =
            tl_duration_sum_ns(first, tl_comparison_events(comparison, 0, number));
    return comparison;
}

void tl_comparison_free(tl_comparison *comparison) {
    if (!comparison)
        return;
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_free(comparison->sides[side].owners);
        tl_free(comparison->sides[side].busy_ns);
        tl_groups_free(&comparison->sides[side].owned);
    }
    tl_free(comparison->first_kernel_ns);
    tl_merged_tree_free(&comparison->tree);
    tl_buffer_free(&comparison->text);
    tl_free(comparison);
}

uint32_t tl_comparison_lca(const tl_comparison *comparison, size_t side, uint32_t gpu_event) {
    const tl_outline *outline = &comparison->tree.outlines[side];
    uint32_t owner =
        comparison->sides[side].owners[tl_node_at(outline->trace, gpu_event)->first_gpu];
    bool counts = owner != TL_NONE && outline->ops[gpu_event] != TL_NONE &&
                  tl_is_pair(&comparison->tree.matches.items[owner]);
    return counts ? owner : TL_NONE;
}

static void put_without_line_numbers(tl_buffer *buffer, tl_text name) {
    for (const char *open; (open = tl_text_find(name, "("));) {
        const char *close = open + 1;
        while (close < tl_text_end(name) && tl_is_digit(*close))
            close++;
        bool is_number = close > open + 1 && close < tl_text_end(name) && *close == ')';
        tl_put(buffer, tl_text_between(name.data, is_number ? open : close));
        name = tl_text_between(close + is_number, tl_text_end(name));
    }
    tl_put(buffer, name);
}

uint64_t tl_lca_name_key(const tl_comparison *comparison, uint32_t lca) {
    const tl_outline *outlines = comparison->tree.outlines;
    const uint32_t *nodes = comparison->tree.matches.items[lca].nodes;
    tl_id names[TL_SIDES] = {TL_NONE, TL_NONE};
    if (tl_is_live(&outlines[0], nodes[0]))
        names[0] = tl_node_at(outlines[0].trace, nodes[0])->name;
    if (names[0] == TL_NONE || tl_is_live(&outlines[1], nodes[1]))
        names[1] = tl_node_at(outlines[1].trace, nodes[1])->name;
    return tl_pair(names[0], names[1]);
}

void tl_put_lca_name(tl_buffer *buffer, const tl_comparison *comparison, uint32_t lca) {
    static const char bar[] = " | ";
    const tl_outline *outlines = comparison->tree.outlines;
    uint64_t key = tl_lca_name_key(comparison, lca);
    tl_text first = tl_string(&outlines[0].trace->strings, (tl_id)(key >> 32));
    tl_text second = tl_string(&outlines[1].trace->strings, (tl_id)key);
    size_t start = buffer->size;
    put_without_line_numbers(buffer, first.data ? first : second);
    if (!first.data || !second.data)
        return;
    size_t middle = buffer->size;
    tl_put_string(buffer, bar);
    put_without_line_numbers(buffer, second);
    if (tl_text_equal((tl_text){buffer->data + start, middle - start},
                      tl_text_after(tl_buffer_text(buffer), middle + strlen(bar))))
        buffer->size = middle;
}

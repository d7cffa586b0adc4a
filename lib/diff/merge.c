#include "diff/merge.h"

#include "base/map.h"
#include "base/sort.h"
#include "diff/edit.h"
#include "diff/repeats.h"

typedef struct {
    const tl_outline *outlines;
    tl_indices lists[TL_SIDES]; /* the children of one pair that have no partner yet */
    TL_VECTOR(tl_merged_node) children;
    tl_indices keys[TL_SIDES];
    tl_indices partners; /* by place in the first list */
    tl_edit_table table;
    tl_levels levels;
} merger;

static tl_span span_of(tl_indices list) {
    return (tl_span){list.items, list.count};
}

static void append(tl_indices *list, tl_span nodes) {
    TL_EACH(node, nodes)
        TL_PUSH(*list, *node);
}

static bool both_have_leftovers(const merger *work) {
    return work->lists[0].count && work->lists[1].count;
}

/* Moves the nodes that `partners` pairs from the lists to the children. */
static void take_pairs(merger *work) {
    for (size_t i = 0; i < work->lists[0].count; i++) {
        if (work->partners.items[i] == TL_NONE)
            continue;
        uint32_t *first = &work->lists[0].items[i];
        uint32_t *second = &work->lists[1].items[work->partners.items[i]];
        TL_PUSH(work->children, (tl_merged_node){{*first, *second}});
        *first = *second = TL_NONE;
    }
    for (size_t side = 0; side < TL_SIDES; side++) {
        size_t kept = 0;
        TL_EACH(node, work->lists[side])
            if (*node != TL_NONE)
                work->lists[side].items[kept++] = *node;
        work->lists[side].count = kept;
    }
}

static void align_by_name(merger *work, bool loosely) {
    if (!both_have_leftovers(work))
        return;
    for (size_t side = 0; side < TL_SIDES; side++) {
        work->keys[side].count = 0;
        TL_EACH(node, work->lists[side]) {
            const tl_name_keys *keys = tl_keys_of(&work->outlines[side], *node);
            TL_PUSH(work->keys[side], loosely ? keys->loose : keys->exact);
        }
    }
    const tl_span lists[TL_SIDES] = {span_of(work->lists[0]), span_of(work->lists[1])};
    TL_RESERVE(work->partners, lists[0].count);
    tl_edit_pairs(&work->table, span_of(work->keys[0]), span_of(work->keys[1]),
                  work->partners.items);
    if (lists[0].count > 1 || lists[1].count > 1)
        tl_pair_repeats(&work->levels, work->outlines, lists, work->partners.items);
    take_pairs(work);
}

static void align(merger *work) {
    bool by_place = work->lists[0].count == work->lists[1].count;
    for (size_t side = 0; side < TL_SIDES && by_place; side++)
        TL_EACH(node, work->lists[side])
            by_place &= !tl_is_launch(&work->outlines[side], *node);
    if (!by_place) {
        align_by_name(work, false);
        return;
    }
    work->partners.count = 0;
    for (uint32_t i = 0; i < work->lists[0].count; i++)
        TL_PUSH(work->partners, i);
    take_pairs(work);
}

/* For each key that only the other side's children have, adds this side's last dead child with it.
 */
static void add_dead_children(merger *work, const tl_merged_node *pair, size_t side) {
    const tl_outline *own = &work->outlines[side];
    const tl_outline *other = &work->outlines[!side];
    tl_span other_children = tl_children(other, pair->nodes[!side]);
    tl_map dead_of_key = {0};
    TL_EACH_CHILD(child, own->trace, pair->nodes[side])
        if (other_children.count && !tl_is_live(own, child))
            tl_map_set(&dead_of_key, tl_key(own, child), child);
    if (!dead_of_key.count)
        return;
    TL_EACH(child, work->lists[side])
        tl_map_set(&dead_of_key, tl_key(own, *child), *child);
    tl_map listed = {0};
    TL_EACH(other_child, other_children) {
        uint32_t child = tl_map_get(&dead_of_key, tl_key(other, *other_child));
        if (child != TL_NONE && !tl_is_live(own, child) && tl_map_set(&listed, child, 1) == TL_NONE)
            TL_PUSH(work->lists[side], child);
    }
    tl_outline_sort(own, work->lists[side].items, work->lists[side].count);
    tl_map_free(&dead_of_key);
    tl_map_free(&listed);
}

/* A list that is a single wrapper around several nodes is replaced by those nodes. */
static void open_lone_wrapper(merger *work, tl_merged_node *pair) {
    if (work->lists[0].count == work->lists[1].count)
        return;
    for (size_t side = 0; side < TL_SIDES; side++) {
        const tl_outline *outline = &work->outlines[side];
        if (work->lists[side].count != 1)
            continue;
        uint32_t sink = outline->sinks[work->lists[side].items[0]];
        if (tl_children(outline, sink).count < 2 || outline->stops[sink])
            continue;
        pair->nodes[side] = sink;
        work->lists[side].count = 0;
        append(&work->lists[side], tl_children(outline, sink));
    }
}

static bool may_be_wrapper(const tl_outline *outline, uint32_t node) {
    return !tl_is_launch(outline, node) && tl_node_at(outline->trace, node)->kind != TL_KIND_KERNEL;
}

/* What one side's leftovers are called, and the sequences of keys that their children have. */
typedef struct {
    tl_map keys;
    tl_strings sequences;
} leftover_marks;

static tl_text child_sequence(merger *work, size_t side, uint32_t node) {
    tl_span children = tl_children(&work->outlines[side], node);
    tl_indices *keys = &work->keys[side];
    keys->count = 0;
    TL_EACH(child, children)
        TL_PUSH(*keys, tl_key(&work->outlines[side], *child));
    return (tl_text){(const char *)keys->items, keys->count * sizeof *keys->items};
}

static leftover_marks mark_leftovers(merger *work, size_t side) {
    const tl_outline *outline = &work->outlines[side];
    leftover_marks marks = {0};
    TL_EACH(node, work->lists[side]) {
        if (!may_be_wrapper(outline, *node))
            continue;
        tl_map_set(&marks.keys, tl_key(outline, *node), 1);
        if (tl_children(outline, *node).count)
            tl_intern(&marks.sequences, child_sequence(work, side, *node));
    }
    return marks;
}

static bool is_wrapper(merger *work, size_t side, uint32_t node, const leftover_marks *other) {
    const tl_outline *outline = &work->outlines[side];
    tl_span children = tl_children(outline, node);
    if (!children.count || !may_be_wrapper(outline, node))
        return false;
    TL_EACH(child, children)
        if (tl_map_get(&other->keys, tl_key(outline, *child)) != TL_NONE)
            return true;
    return tl_strings_find(&other->sequences, child_sequence(work, side, node)) != TL_NONE;
}

/* Replaces by its children each leftover that holds one of the other side's, or the same children
 * as one. True if there was any. */
static bool open_wrappers(merger *work) {
    leftover_marks marks[TL_SIDES] = {mark_leftovers(work, 0), mark_leftovers(work, 1)};
    bool opened = false;
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_indices list = {0};
        TL_EACH(node, work->lists[side]) {
            bool opens = is_wrapper(work, side, *node, &marks[!side]);
            append(&list, opens ? tl_children(&work->outlines[side], *node) : (tl_span){node, 1});
            opened |= opens;
        }
        TL_RELEASE(work->lists[side]);
        work->lists[side] = list;
        tl_map_free(&marks[!side].keys);
        tl_strings_free(&marks[!side].sequences);
    }
    return opened;
}

static int by_first_node(const void *context, uint32_t a, uint32_t b) {
    const merger *work = context;
    return tl_by_start(work->outlines[0].trace, work->children.items[a].nodes[0],
                       work->children.items[b].nodes[0]);
}

/* Pairs what it can of the two lists, and leaves the rest in them. */
static void pair_lists(merger *work) {
    work->children.count = 0;
    align(work);
    if (both_have_leftovers(work) && open_wrappers(work)) {
        for (size_t side = 0; side < TL_SIDES; side++)
            tl_outline_sort(&work->outlines[side], work->lists[side].items,
                            work->lists[side].count);
        align(work);
    }
    if (!both_have_leftovers(work))
        return;
    for (size_t side = 0; side < TL_SIDES; side++)
        TL_EACH(node, work->lists[side])
            *node = work->outlines[side].sinks[*node];
    align_by_name(work, false);
    align_by_name(work, true);
}

typedef TL_VECTOR(tl_merged_node) match_stack;

/* Pushes in reverse, so that the children come off the stack in order. */
static void push_children(merger *work, uint32_t parent, match_stack *stack) {
    for (size_t side = TL_SIDES; side-- > 0;) {
        for (size_t i = work->lists[side].count; i-- > 0;) {
            tl_merged_node lone = {{TL_NONE, TL_NONE}, parent};
            lone.nodes[side] = work->lists[side].items[i];
            TL_PUSH(*stack, lone);
        }
    }
    tl_indices *order = &work->partners;
    order->count = 0;
    for (uint32_t i = 0; i < work->children.count; i++)
        TL_PUSH(*order, i);
    tl_sort(order->items, order->count, by_first_node, work);
    for (size_t i = order->count; i-- > 0;) {
        TL_PUSH(*stack, work->children.items[order->items[i]]);
        TL_LAST(*stack).parent = parent;
    }
}

static void list_children(merger *work, tl_merged_node *pair) {
    for (size_t side = 0; side < TL_SIDES; side++) {
        work->lists[side].count = 0;
        append(&work->lists[side], tl_children(&work->outlines[side], pair->nodes[side]));
        add_dead_children(work, pair, side);
    }
    open_lone_wrapper(work, pair);
}

void tl_merge_trees(tl_merged_tree *tree, const tl_trace *first, const tl_trace *second) {
    *tree = (tl_merged_tree){0};
    merger work = {.outlines = tree->outlines, .table.most_cells = TL_EDIT_MOST_CELLS};
    tl_strings keys = {0};
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_outline_build(&tree->outlines[side], side ? second : first, &keys);
        append(&work.lists[side], span_of(tree->outlines[side].roots));
    }
    tl_strings_free(&keys);
    match_stack stack = {0};
    pair_lists(&work);
    push_children(&work, TL_NONE, &stack);
    while (stack.count) {
        tl_merged_node match = stack.items[--stack.count];
        if (tl_is_pair(&match)) {
            list_children(&work, &match);
            pair_lists(&work);
            push_children(&work, (uint32_t)tree->matches.count, &stack);
        }
        TL_PUSH(tree->matches, match);
    }
    for (size_t side = 0; side < TL_SIDES; side++) {
        TL_RELEASE(work.lists[side]);
        TL_RELEASE(work.keys[side]);
    }
    TL_RELEASE(stack);
    TL_RELEASE(work.children);
    TL_RELEASE(work.partners);
    tl_edit_table_free(&work.table);
    tl_levels_free(&work.levels);
}

void tl_merged_tree_free(tl_merged_tree *tree) {
    for (size_t side = 0; side < TL_SIDES; side++)
        tl_outline_free(&tree->outlines[side]);
    TL_RELEASE(tree->matches);
}

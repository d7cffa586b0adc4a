#include "diff/outline.h"

#include "base/sort.h"
#include "tree/lineage.h"

const char *const tl_side_names[TL_SIDES] = {"trace1", "trace2"};

static bool is_hex_digit(char c) {
    return tl_hex_value(c) >= 0;
}

/* The size of `prefix` and the run that follows it, if `text` starts with both; else 0. */
static size_t run_after(tl_text text, const char *prefix, bool (*belongs)(char)) {
    if (text.data[0] != prefix[0] || !tl_text_starts(text, prefix))
        return 0;
    size_t size = strlen(prefix);
    while (size < text.size && belongs(text.data[size]))
        size++;
    return size > strlen(prefix) ? size : 0;
}

static void put_key(tl_buffer *key, tl_text name) {
    if (tl_text_is(name, "hipModuleLaunchKernel"))
        name = TL_TEXT("cuLaunchKernel");
    while (name.size) {
        size_t address = run_after(name, "0x", is_hex_digit);
        size_t line = run_after(name, ".py(", tl_is_digit);
        size_t taken = 1;
        if (address) {
            tl_put_string(key, "0xXXXX");
            taken = address;
        } else if (line && tl_text_starts(tl_text_after(name, line), "):")) {
            tl_put_string(key, ".py");
            taken = line + 1;
        } else {
            tl_put_char(key, name.data[0]);
        }
        name = tl_text_after(name, taken);
    }
}

static tl_text loosen(tl_text key) {
    size_t word = key.size;
    while (word && !tl_is_blank(key.data[word - 1]))
        word--;
    size_t gap = word;
    while (gap && tl_is_blank(key.data[gap - 1]))
        gap--;
    if (word < key.size && gap && key.data[gap - 1] == ':')
        key.size = gap - 1;
    return tl_text_ends(key, ".py") ? tl_base_name(key) : key;
}

static void make_keys(tl_outline *outline, tl_strings *keys) {
    const tl_trace *trace = outline->trace;
    size_t count = tl_strings_count(&trace->strings);
    bool *known = TL_NEW(bool, count);
    tl_buffer key = {0};
    outline->keys = TL_NEW(tl_name_keys, count);
    TL_EACH(node, trace->nodes) {
        if (known[node->name])
            continue;
        known[node->name] = true;
        tl_text name = tl_string(&trace->strings, node->name);
        tl_name_keys *made = &outline->keys[node->name];
        key.size = 0;
        put_key(&key, name);
        made->exact = tl_intern(keys, tl_buffer_text(&key));
        made->loose = tl_intern(keys, loosen(tl_buffer_text(&key)));
        made->replays_graph =
            tl_text_is(name, "cudaGraphLaunch") || tl_text_is(name, "hipGraphLaunch");
    }
    tl_buffer_free(&key);
    tl_free(known);
}

static int by_start_and_place(const void *trace, uint32_t a, uint32_t b) {
    int order = TL_COMPARE(tl_node_at(trace, a)->start_ns, tl_node_at(trace, b)->start_ns);
    return order ? order : TL_COMPARE(a, b);
}

void tl_outline_sort(const tl_outline *outline, uint32_t *nodes, size_t count) {
    tl_sort(nodes, count, by_start_and_place, outline->trace);
}

static void list_children(tl_outline *outline) {
    const tl_trace *trace = outline->trace;
    tl_indices children = {0};
    tl_indices parents = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        if (parent != TL_NONE && tl_is_live(outline, node)) {
            TL_PUSH(children, node);
            TL_PUSH(parents, parent);
        }
    }
    outline->children =
        tl_group_by_number(parents.items, trace->nodes.count, children.items, children.count);
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (tl_children(outline, node).count > 1)
            tl_outline_sort(outline, outline->children.items + outline->children.starts[node],
                            tl_children(outline, node).count);
    TL_RELEASE(children);
    TL_RELEASE(parents);
}

static bool is_op(const tl_outline *outline, uint32_t node) {
    return tl_node_at(outline->trace, node)->kind == TL_KIND_OP;
}

/* Children follow their parents in the table, so going backwards finds theirs done. */
static void find_sinks(tl_outline *outline) {
    size_t count = outline->trace->nodes.count;
    outline->sinks = TL_NEW(uint32_t, count);
    outline->stops = TL_NEW(bool, count);
    for (uint32_t node = (uint32_t)count; node-- > 0;) {
        uint32_t parent = tl_node_at(outline->trace, node)->parent;
        if (tl_is_launch(outline, node)) {
            outline->stops[node] = true;
            if (parent != TL_NONE && is_op(outline, parent))
                outline->stops[parent] = true;
        }
        tl_span children = tl_children(outline, node);
        outline->sinks[node] =
            children.count == 1 && !outline->stops[node] ? outline->sinks[children.items[0]] : node;
    }
}

/* Passes over the frames at the top of a tree that hold nothing but each other. */
static uint32_t root_below(const tl_outline *outline, uint32_t node) {
    for (;; node++) {
        uint32_t end = tl_node_at(outline->trace, node)->end;
        bool has_one_child = end > node + 1 && tl_node_at(outline->trace, node + 1)->end == end;
        if (!has_one_child || is_op(outline, node + 1) || tl_is_launch(outline, node + 1))
            return node;
    }
}

/* Trees are listed in the order of their earliest outermost ops. */
static void find_roots(tl_outline *outline) {
    const tl_trace *trace = outline->trace;
    tl_indices earliest_ops = {0};
    TL_EACH_ROOT(top, trace) {
        uint32_t earliest = TL_NONE;
        for (uint32_t node = top; node < tl_node_at(trace, top)->end; node++) {
            const tl_node *at = tl_node_at(trace, node);
            if (is_op(outline, node) && outline->ops[node] == TL_NONE &&
                !(at->flags & TL_NODE_BLEEDS) &&
                (earliest == TL_NONE || tl_by_start(trace, node, earliest) < 0))
                earliest = node;
        }
        if (earliest != TL_NONE)
            TL_PUSH(earliest_ops, earliest);
    }
    tl_sort(earliest_ops.items, earliest_ops.count, tl_by_start, trace);
    TL_EACH(node, earliest_ops) {
        while (tl_node_at(trace, *node)->parent != TL_NONE)
            *node = tl_node_at(trace, *node)->parent;
        *node = root_below(outline, *node);
    }
    outline->roots = earliest_ops;
}

void tl_outline_build(tl_outline *outline, const tl_trace *trace, tl_strings *keys) {
    *outline = (tl_outline){.trace = trace};
    outline->ops = tl_nearest_ops(trace);
    make_keys(outline, keys);
    list_children(outline);
    find_sinks(outline);
    find_roots(outline);
}

void tl_outline_free(tl_outline *outline) {
    tl_free(outline->keys);
    tl_groups_free(&outline->children);
    tl_free(outline->sinks);
    tl_free(outline->ops);
    tl_free(outline->stops);
    TL_RELEASE(outline->roots);
}

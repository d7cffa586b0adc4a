/* The turns of a loop that has no labels, found from the names of the calls in it. */
#include "base/sort.h"
#include "split/repeat.h"
#include "split/steps.h"
#include "tree/serving/search.h"

typedef struct {
    const tl_forest *forest;
    tl_indices children; /* the records of the node in hand */
    tl_indices names;
    tl_engine_steps steps;
} finder;

static void add_turn(finder *find, size_t first, size_t last) {
    uint32_t record = find->children.items[first];
    tl_interval time = {
        tl_record_at(find->forest, record)->start_ns,
        tl_record_interval(tl_record_at(find->forest, find->children.items[last])).end_ns};
    TL_PUSH(find->steps, tl_unlabelled_step(time, record));
}

static size_t next_named(const finder *find, size_t from, uint32_t name) {
    while (from < find->names.count && find->names.items[from] != name)
        from++;
    return from;
}

/* Going by the first and the last name keeps the turns that have something extra between them. */
static void add_turns(finder *find, tl_repeat repeat) {
    size_t first = repeat.offset;
    size_t last = first + repeat.period - 1;
    uint32_t opening = find->names.items[first];
    uint32_t closing = find->names.items[last];
    if (next_named(find, first + 1, opening) <= last || next_named(find, first, closing) < last) {
        for (size_t turn = 0; turn < repeat.count; turn++)
            add_turn(find, first + turn * repeat.period, last + turn * repeat.period);
        return;
    }
    while (first <= last && last < find->names.count) {
        add_turn(find, first, last);
        first = next_named(find, first + 1, opening);
        last = next_named(find, last + 1, closing);
    }
}

static int by_first_op(const void *first_starts_ns, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const int64_t *)first_starts_ns)[a], ((const int64_t *)first_starts_ns)[b]);
}

/* The places of the roots that are or have an op, in the order of their first. */
static tl_indices list_roots(const tl_forest *forest) {
    tl_indices roots = {0};
    TL_VECTOR(int64_t) starts_ns = {0};
    for (uint32_t root = 0; root < forest->records.count; root = forest->last[root] + 1) {
        for (uint32_t place = root; place <= forest->last[root]; place++) {
            const tl_tree_record *record = tl_record_in_order(forest, place);
            if (record->kind == TL_KIND_OP) {
                TL_PUSH(roots, root);
                TL_PUSH(starts_ns, record->start_ns);
                break;
            }
        }
    }
    tl_indices sorted = {tl_identity(roots.count), roots.count, roots.count};
    tl_sort(sorted.items, sorted.count, by_first_op, starts_ns.items);
    for (size_t i = 0; i < roots.count; i++)
        sorted.items[i] = roots.items[sorted.items[i]];
    TL_RELEASE(roots);
    TL_RELEASE(starts_ns);
    return sorted;
}

tl_engine_steps tl_loop_steps_of(const tl_forest *forest) {
    finder find = {forest};
    tl_indices gpu = tl_search(forest, &(tl_pattern){TL_FIND_GPU_EVENTS, ""});
    tl_indices queue = list_roots(forest);
    for (size_t next = 0; next < queue.count && !find.steps.count; next++) {
        uint32_t node = queue.items[next];
        find.children.count = find.names.count = 0;
        for (uint32_t child = node + 1; child <= forest->last[node];
             child = forest->last[child] + 1) {
            const tl_tree_record *record = tl_record_in_order(forest, child);
            if (!tl_kind_is_host(record->kind) || record->start_ns == TL_MISSING)
                continue;
            TL_PUSH(find.children, forest->order[child]);
            TL_PUSH(find.names, record->name);
            if (tl_found_below(forest, &gpu, child).count)
                TL_PUSH(queue, child);
        }
        tl_repeat repeat = tl_find_repeat(find.names.items, find.names.count);
        if (repeat.count)
            add_turns(&find, repeat);
    }
    TL_RELEASE(gpu);
    TL_RELEASE(queue);
    TL_RELEASE(find.children);
    TL_RELEASE(find.names);
    tl_engine_steps_finish(&find.steps);
    return find.steps;
}

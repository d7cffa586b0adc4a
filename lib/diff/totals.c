#include "diff/totals.h"

#include "base/map.h"
#include "diff/outline.h"
#include "model/cost.h"
#include "tree/lineage.h"
#include "tree/timeline.h"

uint32_t tl_parts_add(tl_parts *parts, tl_part part) {
    parts->key.size = 0;
    tl_put(&parts->key, part.name);
    tl_put(&parts->key, part.category);
    tl_put(&parts->key, TL_BYTES_OF(part.name.size));
    tl_id id = tl_intern(&parts->keys, tl_buffer_text(&parts->key));
    if (id == parts->count) {
        const char *kept = tl_string(&parts->keys, id).data;
        TL_PUSH(*parts,
                (tl_part){{kept, part.name.size}, {kept + part.name.size, part.category.size}});
    }
    parts->items[id].time_ns = tl_add(parts->items[id].time_ns, part.time_ns);
    parts->items[id].count = tl_add(parts->items[id].count, part.count);
    return id;
}

void tl_parts_free(tl_parts *parts) {
    TL_RELEASE(*parts);
    tl_strings_free(&parts->keys);
    tl_buffer_free(&parts->key);
}

void tl_run_totals_free(tl_run_totals *totals) {
    tl_parts_free(&totals->categories);
    tl_parts_free(&totals->ops);
}

static void measure_timeline(tl_run_totals *totals, const tl_trace *trace, tl_span events) {
    tl_gpu_times times = tl_gpu_times_of(trace, events, 0);
    totals->total_ns = times.total_ns;
    totals->idle_ns = times.idle_ns;
    if (times.comm_ns)
        tl_parts_add(&totals->categories,
                     (tl_part){.name = TL_TEXT(TL_EXPOSED_COMM), .time_ns = times.exposed_comm_ns});
}

/* Group n holds the events whose launcher is node n. An event that no op launched is its own, since
 * its name says more than that of a runtime call. */
static tl_groups group_by_launcher(const tl_trace *trace, tl_span events) {
    uint32_t *launcher_of = tl_launchers(trace);
    tl_indices launched = {0};
    tl_indices launchers = {0};
    TL_EACH(event, events) {
        if (tl_node_at(trace, *event)->gpu_class == TL_CLASS_COMM)
            continue;
        TL_PUSH(launched, *event);
        uint32_t launcher = launcher_of[*event];
        bool is_op = launcher != TL_NONE && tl_node_at(trace, launcher)->kind == TL_KIND_OP;
        TL_PUSH(launchers, is_op ? launcher : *event);
    }
    tl_groups groups =
        tl_group_by_number(launchers.items, trace->nodes.count, launched.items, launched.count);
    free(launcher_of);
    TL_RELEASE(launched);
    TL_RELEASE(launchers);
    return groups;
}

/* The categories that ops have by their names and tags, each asked for once. */
typedef struct {
    tl_map place_of_op;
    TL_VECTOR(tl_text) categories;
    tl_arena arena;
} category_memory;

static tl_text category_of(category_memory *memory, const tl_trace *trace, uint32_t launcher,
                           tl_span events) {
    uint64_t key = tl_pair(tl_node_at(trace, launcher)->name, tl_node_at(trace, launcher)->tags);
    uint32_t place = tl_map_get(&memory->place_of_op, key);
    if (place == TL_NONE) {
        tl_op op = {.name = tl_node_name(trace, launcher), .tags = tl_node_tags(trace, launcher)};
        place = (uint32_t)memory->categories.count;
        TL_PUSH(memory->categories, tl_op_cost(&op, TL_OPS_ALL, &memory->arena).category);
        tl_map_set(&memory->place_of_op, key, place);
    }
    if (memory->categories.items[place].data)
        return memory->categories.items[place];
    uint32_t earliest = events.items[0];
    TL_EACH(event, events)
        if (tl_by_start(trace, *event, earliest) < 0)
            earliest = *event;
    return tl_kernel_category(tl_node_name(trace, earliest));
}

void tl_run_totals_of_trace(tl_run_totals *totals, const tl_trace *trace) {
    tl_indices storage = {0};
    tl_span counted = tl_timeline_events(trace, false, &storage);
    measure_timeline(totals, trace, counted);
    tl_groups direct = group_by_launcher(trace, counted);
    category_memory memory = {0};
    tl_intervals scratch = {0};
    for (uint32_t launcher = 0; launcher < direct.count; launcher++) {
        tl_span events = tl_group_span(&direct, launcher);
        if (!events.count)
            continue;
        tl_part op = {tl_node_name(trace, launcher), category_of(&memory, trace, launcher, events),
                      tl_busy_ns(trace, events, &scratch), 1};
        tl_parts_add(&totals->ops, op);
        tl_parts_add(&totals->categories, (tl_part){op.category, TL_ABSENT, op.time_ns, 1});
    }
    TL_RELEASE(scratch);
    TL_RELEASE(storage);
    tl_groups_free(&direct);
    tl_map_free(&memory.place_of_op);
    TL_RELEASE(memory.categories);
    tl_arena_free(&memory.arena);
}

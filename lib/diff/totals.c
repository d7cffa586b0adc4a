#include "diff/totals.h"

#include "account/category.h"
#include "account/timeline.h"
#include "base/map.h"
#include "diff/outline.h"
#include "model/cost.h"
#include "tree/lineage.h"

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

static void measure_timeline(tl_run_totals *totals, const tl_account *account) {
    tl_budget times = tl_timeline_of(account, (tl_timeline_settings){0}).budget;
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

void tl_run_totals_of_trace(tl_run_totals *totals, const tl_account *account) {
    const tl_trace *trace = account->trace;
    measure_timeline(totals, account);
    tl_groups direct = group_by_launcher(trace, tl_timeline_events(trace, false));
    tl_costs costs = {trace, TL_OPS_ALL};
    tl_op_categories categories = {account, &costs};
    tl_intervals scratch = {0};
    for (uint32_t launcher = 0; launcher < direct.count; launcher++) {
        tl_span events = tl_group_span(&direct, launcher);
        if (!events.count)
            continue;
        tl_text category = events.items[0] == launcher ? tl_event_category(&categories, launcher)
                                                       : tl_op_category(&categories, launcher);
        tl_part op = {tl_node_name(trace, launcher), category, tl_busy_ns(trace, events, &scratch),
                      1};
        tl_parts_add(&totals->ops, op);
        tl_parts_add(&totals->categories, (tl_part){op.category, TL_ABSENT, op.time_ns, 1});
    }
    TL_RELEASE(scratch);
    tl_groups_free(&direct);
    tl_op_categories_free(&categories);
    tl_costs_free(&costs);
}

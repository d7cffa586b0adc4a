#include "report/report.h"

/* The direct events of each launcher, as groups in tree order. */
typedef struct {
    tl_indices hosts;
    tl_integers starts_ns;
    tl_indices least_uids; /* of each one's events */
    tl_groups events;
} gathering;

static gathering gather(const tl_account *account, uint32_t *group_of_node) {
    const tl_trace *trace = account->trace;
    gathering found = {0};
    tl_indices events = {0};
    tl_indices groups = {0};
    TL_EACH(event, trace->gpu) {
        uint32_t host = account->events[event - trace->gpu.items].launcher;
        if (host == TL_NONE)
            continue;
        if (group_of_node[host] == TL_NONE) {
            group_of_node[host] = (uint32_t)found.hosts.count;
            TL_PUSH(found.hosts, host);
            TL_PUSH(found.starts_ns, tl_node_at(trace, host)->start_ns);
            TL_PUSH(found.least_uids, TL_NONE);
        }
        uint32_t *least_uid = &found.least_uids.items[group_of_node[host]];
        *least_uid = TL_MIN(*least_uid, tl_node_at(trace, *event)->uid);
        TL_PUSH(events, *event);
        TL_PUSH(groups, group_of_node[host]);
    }
    found.events = tl_group_by_number(groups.items, found.hosts.count, events.items, events.count);
    TL_RELEASE(events);
    TL_RELEASE(groups);
    return found;
}

static tl_keys by_host_start(const void *context, uint32_t group) {
    const gathering *found = context;
    return (tl_keys){found->starts_ns.items[group], found->least_uids.items[group]};
}

tl_op_categories *tl_report_categories(tl_report *report) {
    report->categories.account = report->account;
    report->categories.costs = &report->costs;
    return &report->categories;
}

/* A category's text stays where it is, so it is known by its address. */
tl_id tl_report_category(tl_report *report, uint32_t node) {
    tl_text category = tl_op_category(tl_report_categories(report), node);
    tl_id label = tl_map_get(&report->label_of_category, (uintptr_t)category.data);
    if (label == TL_NONE || tl_report_label(report, label).size != category.size) {
        label = tl_intern(&report->labels, category);
        tl_map_set(&report->label_of_category, (uintptr_t)category.data, label);
    }
    return label;
}

const tl_instances *tl_report_launchers(tl_report *report) {
    tl_instances *list = &report->launchers;
    if (report->launcher_instances)
        return list;
    size_t node_count = report->trace->nodes.count;
    uint32_t *instances = TL_NEW(uint32_t, node_count);
    report->launcher_instances = memset(instances, 0xFF, node_count * sizeof *instances);
    gathering found = gather(report->account, instances);
    uint32_t *order = tl_identity(found.hosts.count);
    TL_RESERVE(*list, found.hosts.count);
    tl_sort_by_keys(order, found.hosts.count, by_host_start, &found);
    for (uint32_t i = 0; i < found.hosts.count; i++) {
        uint32_t host = found.hosts.items[order[i]];
        const uint32_t *starts = &found.events.starts[order[i]];
        tl_span events = {found.events.items + starts[0], starts[1] - starts[0]};
        instances[host] = i;
        tl_report_add_instance(report, list, tl_report_instance(report, host), events, tl_by_start);
        TL_LAST(*list).category = tl_report_category(report, host);
    }
    tl_free(order);
    TL_RELEASE(found.hosts);
    TL_RELEASE(found.starts_ns);
    TL_RELEASE(found.least_uids);
    tl_groups_free(&found.events);
    return list;
}

const tl_instance *tl_report_launcher(tl_report *report, uint32_t node) {
    const tl_instances *list = tl_report_launchers(report);
    uint32_t instance = report->launcher_instances[node];
    return instance == TL_NONE ? NULL : &list->items[instance];
}

static tl_keys by_work(const void *context, uint32_t event) {
    const tl_account *account = context;
    return (tl_keys){account->events[tl_node_at(account->trace, event)->first_gpu].work};
}

tl_instances tl_split_by_category(tl_report *report, const tl_instances *list) {
    tl_instances parts = {0};
    tl_id mixed = tl_intern(&report->labels, TL_TEXT(TL_MIXED_CATEGORY));
    bool has_mixed = false;
    TL_EACH(whole, *list)
        has_mixed |= whole->category == mixed;
    if (!has_mixed)
        return parts;
    tl_indices events = {0};
    TL_EACH(whole, *list) {
        if (whole->category != mixed) {
            TL_PUSH(parts, *whole);
            TL_LAST(parts).first_event = (uint32_t)parts.events.count;
        }
        tl_span own = tl_instance_events(list, whole);
        events.count = 0;
        TL_EACH(event, own)
            TL_PUSH(*(whole->category == mixed ? &events : &parts.events), *event);
        tl_sort_by_keys(events.items, events.count, by_work, report->account);
        for (size_t first = 0, end = 0; first < events.count; first = end) {
            while (end < events.count && by_work(report->account, events.items[first]).first ==
                                             by_work(report->account, events.items[end]).first)
                end++;
            tl_instance part = *whole;
            part.category =
                tl_intern(&report->labels,
                          tl_event_category(tl_report_categories(report), events.items[first]));
            tl_report_add_instance(report, &parts, part,
                                   (tl_span){events.items + first, end - first}, tl_by_start);
        }
    }
    TL_RELEASE(events);
    return parts;
}

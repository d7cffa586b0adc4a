#include "report/report.h"
#include "tree/lineage.h"

/* The direct events of each launcher, as groups in tree order. */
typedef struct {
    const tl_trace *trace;
    tl_indices hosts;
    tl_indices least_uids; /* of each one's events */
    tl_groups events;
} gathering;

static gathering gather(const tl_trace *trace, uint32_t *group_of_node) {
    gathering found = {trace};
    uint32_t *launchers = tl_launchers(trace);
    tl_indices events = {0};
    tl_indices groups = {0};
    TL_EACH(event, trace->gpu) {
        uint32_t host = launchers[*event];
        if (host == TL_NONE)
            continue;
        if (group_of_node[host] == TL_NONE) {
            group_of_node[host] = (uint32_t)found.hosts.count;
            TL_PUSH(found.hosts, host);
            TL_PUSH(found.least_uids, TL_NONE);
        }
        uint32_t *least_uid = &found.least_uids.items[group_of_node[host]];
        *least_uid = TL_MIN(*least_uid, tl_node_at(trace, *event)->uid);
        TL_PUSH(events, *event);
        TL_PUSH(groups, group_of_node[host]);
    }
    found.events = tl_group_by_number(groups.items, found.hosts.count, events.items, events.count);
    free(launchers);
    TL_RELEASE(events);
    TL_RELEASE(groups);
    return found;
}

static int by_host_start(const void *context, uint32_t a, uint32_t b) {
    const gathering *found = context;
    int order = TL_COMPARE(tl_node_at(found->trace, found->hosts.items[a])->start_ns,
                           tl_node_at(found->trace, found->hosts.items[b])->start_ns);
    return order ? order : TL_COMPARE(found->least_uids.items[a], found->least_uids.items[b]);
}

/* `launcher` may be NULL. */
static tl_id category_of(tl_report *report, tl_text named, const tl_instance *launcher) {
    if (named.data)
        return tl_intern(&report->labels, named);
    tl_id kernel =
        launcher
            ? tl_node_at(report->trace, report->launchers.events.items[launcher->first_event])->name
            : TL_NONE;
    tl_id label = tl_map_get(&report->label_of_kernel, kernel);
    if (label == TL_NONE) {
        label = tl_intern(&report->labels,
                          tl_kernel_category(tl_string(&report->trace->strings, kernel)));
        tl_map_set(&report->label_of_kernel, kernel, label);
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
    gathering found = gather(report->trace, instances);
    uint32_t *order = tl_identity(found.hosts.count);
    tl_sort(order, found.hosts.count, by_host_start, &found);
    for (uint32_t i = 0; i < found.hosts.count; i++) {
        uint32_t host = found.hosts.items[order[i]];
        const uint32_t *starts = &found.events.starts[order[i]];
        tl_span events = {found.events.items + starts[0], starts[1] - starts[0]};
        instances[host] = i;
        tl_report_add_instance(report, list, tl_report_instance(report, host), events, tl_by_start);
        tl_text named = tl_costs_by_name(&report->costs, host)->cost.category;
        TL_LAST(*list).category = category_of(report, named, &TL_LAST(*list));
    }
    free(order);
    TL_RELEASE(found.hosts);
    TL_RELEASE(found.least_uids);
    tl_groups_free(&found.events);
    return list;
}

const tl_instance *tl_report_launcher(tl_report *report, uint32_t node) {
    const tl_instances *list = tl_report_launchers(report);
    uint32_t instance = report->launcher_instances[node];
    return instance == TL_NONE ? NULL : &list->items[instance];
}

tl_id tl_report_category_or(tl_report *report, tl_text named, uint32_t node) {
    return category_of(report, named, named.data ? NULL : tl_report_launcher(report, node));
}

tl_id tl_report_category(tl_report *report, uint32_t node) {
    return tl_report_category_or(report, tl_costs_by_name(&report->costs, node)->cost.category,
                                 node);
}

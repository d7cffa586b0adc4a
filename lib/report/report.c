#include "report/report.h"

#include "report/overlap.h"
#include "tree/lineage.h"

/* The busy time of more is found for all nodes at once, since subtrees may nest deeply. */
enum { FEW_EVENTS = 64 };

tl_report tl_report_afresh(const tl_report *report, tl_account *account) {
    const tl_costs *costs = &report->costs;
    return (tl_report){
        report->settings,
        report->trace,
        account,
        report->second,
        report->second_account,
        .gpu = report->gpu,
        .costs = {costs->trace, costs->op_set, costs->gpu, .workload = costs->workload},
        .error = report->error};
}

void tl_report_forget_launchers(tl_report *report) {
    tl_instances_free(&report->launchers);
    tl_free(report->launcher_instances);
    tl_likes_free(&report->launcher_likes);
    report->launcher_instances = NULL;
    report->launcher_likes = (tl_likes){0};
}

void tl_report_free(tl_report *report) {
    if (report->advised)
        report->free_advised(report->advised);
    tl_costs_free(&report->costs);
    tl_strings_free(&report->labels);
    tl_map_free(&report->label_of_name);
    tl_map_free(&report->label_of_category);
    tl_op_categories_free(&report->categories);
    tl_free(report->nearest_modules);
    tl_free(report->subtree_ns);
    tl_report_forget_launchers(report);
    tl_instances_free(&report->lent);
    if (!report->borrows_unified)
        tl_instances_free(&report->unified);
    tl_overlaps_free(report->overlaps);
    TL_RELEASE(report->intervals);
}

void tl_report_warn(tl_report *report, const tl_warning *warning) {
    const tl_trace *trace = report->trace;
    tl_arena arena = {0};
    tl_warn(&report->output->buffer, trace->rank, tl_facts_file(&trace->facts, &arena), warning);
    tl_arena_free(&arena);
}

bool tl_report_has_fault(const tl_report *report, tl_fault what) {
    TL_EACH(fact, report->trace->facts)
        if (fact->kind == TL_FACT_WARNING &&
            tl_text_is(tl_tag_find(fact->tags, "code"), tl_fault_warnings[what].code))
            return true;
    return false;
}

uint32_t tl_report_nearest_module(tl_report *report, uint32_t node) {
    if (!report->nearest_modules)
        report->nearest_modules = tl_nearest_modules(report->trace);
    return report->nearest_modules[node];
}

int64_t tl_report_subtree_ns(tl_report *report, uint32_t node) {
    tl_span events = tl_node_gpu(report->trace, node);
    if (events.count <= FEW_EVENTS)
        return tl_busy_ns(report->trace, events, &report->intervals);
    if (!report->subtree_ns)
        report->subtree_ns = tl_subtree_busy_ns(report->trace);
    return report->subtree_ns[node];
}

tl_span tl_report_timeline_events(const tl_report *report) {
    return tl_timeline_events(report->trace, report->settings->unlinked);
}

tl_budget tl_report_budget(const tl_report *report, const tl_account *account) {
    return tl_timeline_of(account, (tl_timeline_settings){report->settings->unlinked}).budget;
}

tl_instance tl_report_instance(tl_report *report, uint32_t node) {
    const tl_node *host = tl_node_at(report->trace, node);
    tl_id label = tl_map_get(&report->label_of_name, host->name);
    if (label == TL_NONE) {
        label = tl_intern(&report->labels, tl_node_name(report->trace, node));
        tl_map_set(&report->label_of_name, host->name, label);
    }
    return (tl_instance){.host = node, .uid = host->uid, .name = label, .category = TL_NONE};
}

void tl_report_add_instance(tl_report *report, tl_instances *list, tl_instance instance,
                            tl_span events, tl_order order) {
    instance.first_event = (uint32_t)list->events.count;
    instance.event_count = (uint32_t)events.count;
    TL_EACH(event, events)
        TL_PUSH(list->events, *event);
    if (events.count > 1)
        tl_sort(list->events.items + instance.first_event, events.count, order, report->trace);
    instance.time_ns = tl_busy_ns(report->trace, events, &report->intervals);
    instance.owns_all = tl_node_gpu(report->trace, instance.host).count == events.count;
    TL_PUSH(*list, instance);
}

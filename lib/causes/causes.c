#include "causes/parts.h"
#include "formats/vendor.h"

static void find_causes(tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_cause_graph *graph = causes->graph;
    tl_cause_graph_reserve(graph, 2 * trace->nodes.count + trace->gpu.count, 4 * trace->gpu.count);
    causes->lanes = TL_NEW(tl_lanes, 1);
    tl_add_node_points(causes);
    tl_name_streams(causes);
    tl_queues queues = tl_queues_open(causes);
    tl_link_streams(&queues);
    tl_followed_calls calls = tl_follow_calls(&queues);
    tl_explain_late_starts(&queues);
    tl_link_blocking_calls(causes, &calls);
    if (tl_format_is_xla(tl_facts_meta(&trace->facts, "format")))
        tl_infer_blocking(&queues);
    tl_link_steps(causes);
    TL_RELEASE(calls.all);
    TL_RELEASE(calls.may_wait);
    tl_queues_close(&queues);
}

tl_causes *tl_causes_add(tl_cause_graph *graph, tl_account *account) {
    tl_causes *causes = TL_NEW(tl_causes, 1);
    *causes = (tl_causes){account, graph ? graph : &causes->own_graph};
    find_causes(causes);
    return causes;
}

tl_causes *tl_causes_open(tl_account *account) {
    tl_causes *causes = tl_causes_add(NULL, account);
    tl_cause_graph_settle(causes->graph);
    return causes;
}

void tl_pace_free(tl_pace *pace) {
    TL_RELEASE(pace->steady);
    TL_RELEASE(pace->gpu_ends);
}

void tl_causes_close(tl_causes *causes) {
    tl_lanes_free(causes);
    tl_pace_free(&causes->pace);
    tl_free(causes->points);
    tl_free(causes->step_points);
    TL_RELEASE(causes->gpu_begins);
    TL_RELEASE(causes->waits);
    TL_RELEASE(causes->blocking_calls);
    TL_RELEASE(causes->slow_launches);
    TL_RELEASE(causes->remainders);
    tl_cause_graph_free(&causes->own_graph);
    tl_free(causes);
}

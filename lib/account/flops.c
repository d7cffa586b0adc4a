#include "account/flops.h"

#include "account/config_flops.h"

static const tl_event_cost unknown = {{NAN, NAN}};

/* Where an op's kernels are of several kinds, the first of these that it has does its work; the
 * others only fill, cast or sum up. */
static const tl_work main_kinds[] = {TL_WORK_MOE, TL_WORK_ATTENTION, TL_WORK_CONVOLUTION,
                                     TL_WORK_GEMM};

static size_t importance(const tl_node *event) {
    size_t rank = 0;
    while (rank < TL_COUNT_OF(main_kinds) && main_kinds[rank] != event->work)
        rank++;
    return TL_COUNT_OF(main_kinds) - rank;
}

/* The op must have a GPU event. */
static const tl_node *main_event(const tl_trace *trace, uint32_t op) {
    tl_span events = tl_node_gpu(trace, op);
    const tl_node *main = tl_node_at(trace, events.items[0]);
    TL_EACH(index, events) {
        const tl_node *event = tl_node_at(trace, *index);
        int order = TL_COMPARE(importance(event), importance(main));
        main = order > 0 || (!order && event->dur_ns > main->dur_ns) ? event : main;
    }
    return main;
}

static void spread(const tl_trace *trace, uint32_t op, tl_flops_bytes whole, tl_text spec,
                   tl_event_cost *by_event) {
    tl_span events = tl_node_gpu(trace, op);
    tl_work work = main_event(trace, op)->work;
    /* An event of no duration counts as a nanosecond, so that nothing is lost to it. */
    double total_ns = 0;
    TL_EACH(index, events)
        if (tl_node_at(trace, *index)->work == work)
            total_ns += (double)TL_MAX(tl_node_at(trace, *index)->dur_ns, 1);
    TL_EACH(index, events) {
        const tl_node *event = tl_node_at(trace, *index);
        double part = (double)TL_MAX(event->dur_ns, 1) / total_ns;
        by_event[event->first_gpu] =
            event->work == work ? (tl_event_cost){{whole.flops * part, whole.bytes * part}, spec}
                                : unknown;
    }
}

const tl_event_cost *tl_flops_of_events(tl_account *account, tl_costs *costs) {
    if (costs->by_event)
        return costs->by_event;
    const tl_trace *trace = account->trace;
    tl_event_cost *by_event = costs->by_event = TL_NEW(tl_event_cost, trace->gpu.count);
    for (size_t event = 0; event < trace->gpu.count; event++)
        by_event[event] = unknown;
    for (uint32_t node = 0; node < trace->nodes.count;) {
        bool launches = tl_node_gpu(trace, node).count > 0;
        bool has_model = launches && tl_node_at(trace, node)->kind == TL_KIND_OP &&
                         tl_costs_by_name(costs, node)->cost.has_model;
        const tl_cost *cost = has_model ? &tl_costs_of(costs, node)->cost : NULL;
        if (cost && cost->evaluated)
            spread(trace, node, cost->work, cost->spec, by_event);
        node = launches && !cost ? node + 1 : tl_node_at(trace, node)->end;
    }
    TL_EACH(link, trace->backward) {
        uint32_t op = tl_costs_backward_op(costs, *link);
        if (op == TL_NONE || !isnan(by_event[main_event(trace, op)->first_gpu].work.flops))
            continue;
        const tl_cost *cost = &tl_costs_of(costs, link->forward)->cost;
        if (cost->evaluated)
            spread(trace, op, cost->backward, cost->spec, by_event);
    }
    tl_apply_config(account, costs, by_event);
    return by_event;
}

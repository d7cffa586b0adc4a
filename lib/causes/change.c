#include "causes/change.h"

#include <float.h>

static size_t count_points(const tl_causes *causes) {
    return causes->graph->times_ns.count - causes->pace.first_point;
}

void tl_scaling_reset(tl_scaling *change) {
    for (size_t point = 0, count = count_points(change->causes); point < count; point++)
        change->factors[point] = 1;
}

tl_scaling tl_scaling_open(const tl_causes *causes) {
    tl_scaling change = {causes, TL_NEW(double, count_points(causes))};
    tl_scaling_reset(&change);
    return change;
}

void tl_scaling_free(tl_scaling *change) {
    free(change->factors);
    free(change->times_ns);
    *change = (tl_scaling){0};
}

/* It stays finite, so that a later factor of 0 gives 0. */
static void scale(tl_scaling *change, uint32_t point, double factor) {
    double *product = &change->factors[point - change->causes->pace.first_point];
    *product = TL_MIN(*product * factor, DBL_MAX);
}

void tl_scale_event(tl_scaling *change, uint32_t event, double factor) {
    scale(change, tl_event_points(&change->causes->pace, event).end, factor);
}

void tl_scale_host(tl_scaling *change, const bool *chosen, double factor) {
    const tl_causes *causes = change->causes;
    const tl_trace *trace = causes->account->trace;
    uint32_t point = causes->first_host_point;
    size_t open = !chosen;
    TL_EACH(node, causes->host_nodes) {
        bool is_end = causes->points[*node].end == point;
        if (open)
            scale(change, point, factor);
        /* The start of an event has a factor for the time that its launch held it. */
        if (open && is_end && tl_node_at(trace, *node)->kind == TL_KIND_API) {
            uint32_t first = tl_node_at(trace, *node)->first_gpu;
            for (uint32_t event = first; event < first + tl_node_gpu(trace, *node).count; event++)
                if (causes->account->events[event].launch == *node)
                    scale(change, tl_event_points(&causes->pace, event).start, factor);
        }
        if (chosen && chosen[*node])
            open = is_end ? open - 1 : open + 1;
        point++;
    }
    TL_EACH(remainder, causes->remainders)
        if (!chosen || (remainder->call != TL_NONE && chosen[remainder->call]))
            scale(change, remainder->point, factor);
}

void tl_remove_waits(tl_scaling *change, const bool *chosen) {
    const tl_causes *causes = change->causes;
    TL_EACH(remainder, causes->remainders)
        if (remainder->call != TL_NONE && chosen[remainder->call] &&
            tl_wait_kind_of(causes->account->trace, remainder->call) != TL_WAIT_NONE)
            change->factors[remainder->point - causes->pace.first_point] = -0.0;
}

#include "causes/graph.h"

#include <math.h>

#include "base/number.h"

void tl_cause_graph_free(tl_cause_graph *graph) {
    TL_RELEASE(graph->times_ns);
    TL_RELEASE(graph->first_causes);
    TL_RELEASE(graph->causes);
    TL_RELEASE(graph->kinds);
    TL_RELEASE(graph->order);
}

void tl_cause_graph_reserve(tl_cause_graph *graph, size_t points) {
    TL_RESERVE(graph->times_ns, graph->times_ns.count + points);
    TL_RESERVE(graph->first_causes, graph->first_causes.count + points);
    TL_RESERVE(graph->causes, graph->causes.count + 2 * points);
    TL_RESERVE(graph->kinds, graph->kinds.count + 2 * points);
}

uint32_t tl_add_point(tl_cause_graph *graph, int64_t time_ns) {
    if (graph->times_ns.count == TL_NONE)
        tl_out_of_memory();
    TL_PUSH(graph->times_ns, time_ns);
    TL_PUSH(graph->first_causes, TL_NONE);
    return (uint32_t)graph->times_ns.count - 1;
}

void tl_add_cause(tl_cause_graph *graph, uint32_t point, uint32_t from, tl_cause_kind kind,
                  int64_t delay_ns) {
    if (graph->causes.count == TL_NONE)
        tl_out_of_memory();
    TL_PUSH(graph->causes, (tl_cause){delay_ns, from, graph->first_causes.items[point]});
    TL_PUSH(graph->kinds, (uint8_t)kind);
    graph->first_causes.items[point] = (uint32_t)graph->causes.count - 1;
}

static int64_t between_ns(const tl_cause_graph *graph, uint32_t from, uint32_t point) {
    return tl_add(tl_point_ns(graph, point), -tl_point_ns(graph, from));
}

uint32_t tl_add_follower(tl_cause_graph *graph, int64_t time_ns, uint32_t from,
                         tl_cause_kind kind) {
    uint32_t point = tl_add_point(graph, time_ns);
    tl_add_cause(graph, point, from, kind, between_ns(graph, from, point));
    return point;
}

uint32_t tl_add_junction(tl_cause_graph *graph, uint32_t a, uint32_t b) {
    if (a == TL_NONE || b == TL_NONE || a == b)
        return a == TL_NONE ? b : a;
    uint32_t point = tl_add_point(graph, TL_MAX(tl_point_ns(graph, a), tl_point_ns(graph, b)));
    tl_add_cause(graph, point, a, TL_CAUSE_JUNCTION, 0);
    tl_add_cause(graph, point, b, TL_CAUSE_JUNCTION, 0);
    return point;
}

/* The only cause of a GPU event's end. */
static tl_cause *work_before(const tl_cause_graph *graph, uint32_t end) {
    return &graph->causes.items[graph->first_causes.items[end]];
}

/* The point `lateness` is no instant: it is by how much the transfer begins later than it did. So
 * only times of one rank are ever subtracted. */
void tl_add_collective(tl_cause_graph *graph, tl_span ends) {
    int64_t transfer_ns = INT64_MAX;
    TL_EACH(end, ends)
        transfer_ns = TL_MIN(transfer_ns, work_before(graph, *end)->delay_ns);
    uint32_t lateness = tl_add_point(graph, 0);
    TL_EACH(end, ends) {
        uint32_t arrival = work_before(graph, *end)->from;
        int64_t began_ns = tl_point_ns(graph, *end) - transfer_ns;
        uint32_t beginning = tl_add_point(graph, began_ns);
        tl_add_cause(graph, lateness, arrival, TL_CAUSE_JUNCTION, -began_ns);
        tl_add_cause(graph, beginning, arrival, TL_CAUSE_JUNCTION, 0);
        tl_add_cause(graph, beginning, lateness, TL_CAUSE_PEER, began_ns);
        *work_before(graph, *end) = (tl_cause){transfer_ns, beginning, TL_NONE};
    }
}

uint32_t tl_last_cause(const tl_cause_graph *graph, uint32_t point) {
    uint32_t last = TL_NONE;
    int64_t latest_ns = INT64_MIN;
    TL_EACH_CAUSE(each, graph, point) {
        const tl_cause *cause = &graph->causes.items[each];
        int64_t ready_ns = tl_add(tl_point_ns(graph, cause->from), cause->delay_ns);
        if (ready_ns > latest_ns) {
            latest_ns = ready_ns;
            last = each;
        }
    }
    return last;
}

static void fit_delays(tl_cause_graph *graph, uint32_t point) {
    uint32_t first = graph->first_causes.items[point];
    uint32_t last = first == TL_NONE || graph->causes.items[first].next == TL_NONE
                        ? first
                        : tl_last_cause(graph, point);
    TL_EACH_CAUSE(each, graph, point) {
        tl_cause *cause = &graph->causes.items[each];
        int64_t recorded_ns = between_ns(graph, cause->from, point);
        cause->delay_ns = each == last ? recorded_ns : TL_MIN(cause->delay_ns, recorded_ns);
    }
}

static void put_in_order(tl_cause_graph *graph, uint32_t point) {
    uint32_t first = graph->first_causes.items[point];
    if (graph->order.count && TL_LAST(graph->order).end == point && first != TL_NONE &&
        graph->kinds.items[first] == TL_CAUSE_HOST && graph->causes.items[first].next == TL_NONE &&
        graph->causes.items[first].from == point - 1)
        TL_LAST(graph->order).end++;
    else
        TL_PUSH(graph->order, (tl_point_run){point, point + 1});
}

/* A point of the search, and the link to the cause of it that is being followed. */
typedef struct {
    uint32_t point, *link;
} visit;

enum { UNSEEN, OPEN, ORDERED };

void tl_cause_graph_settle(tl_cause_graph *graph) {
    uint8_t *states = TL_NEW(uint8_t, graph->times_ns.count);
    TL_VECTOR(visit) path = {0};
    for (uint32_t root = 0; root < graph->times_ns.count; root++) {
        if (states[root] == UNSEEN)
            TL_PUSH(path, (visit){root, &graph->first_causes.items[root]});
        while (path.count) {
            visit *top = &TL_LAST(path);
            states[top->point] = OPEN;
            if (*top->link == TL_NONE) {
                fit_delays(graph, top->point);
                states[top->point] = ORDERED;
                put_in_order(graph, top->point);
                path.count--;
                continue;
            }
            tl_cause *cause = &graph->causes.items[*top->link];
            if (states[cause->from] == ORDERED) {
                top->link = &cause->next;
            } else if (states[cause->from] == UNSEEN) {
                TL_PUSH(path, (visit){cause->from, &graph->first_causes.items[cause->from]});
            } else {
                for (; graph->kinds.items[*top->link] < TL_CAUSE_STATED_WAIT; top--, path.count--)
                    states[top->point] = UNSEEN;
                *top->link = graph->causes.items[*top->link].next;
            }
        }
    }
    TL_RELEASE(path);
    free(states);
}

static int64_t scaled_ns(int64_t time_ns, double factor) {
    double exact_ns = (double)time_ns * factor;
    if (!(exact_ns < (double)TL_TIME_LIMIT_NS))
        return TL_TIME_LIMIT_NS;
    /* A call of llround() would cost as much as all the rest of a point. */
    int64_t whole_ns = (int64_t)TL_MAX(exact_ns, 0);
    return whole_ns + (exact_ns - (double)whole_ns >= 0.5);
}

static int64_t position_ns(const tl_cause_graph *graph, const int64_t *times_ns, uint32_t point) {
    const tl_cause *after = &graph->causes.items[graph->first_causes.items[point]];
    uint32_t before = graph->causes.items[after->next].from;
    int64_t old_ns = between_ns(graph, before, after->from);
    int64_t new_ns = TL_MAX(0, tl_add(times_ns[after->from], -times_ns[before]));
    int64_t part_ns = between_ns(graph, before, point);
    if (new_ns != old_ns)
        part_ns = TL_MAX(TL_MIN(1, new_ns), scaled_ns(new_ns, (double)part_ns / (double)old_ns));
    return tl_add(times_ns[before], part_ns);
}

static int64_t new_time_ns(const tl_cause_graph *graph, const int64_t *times_ns, uint32_t point,
                           double factor) {
    int64_t time_ns = TL_MISSING;
    TL_EACH_CAUSE(each, graph, point) {
        tl_cause_kind kind = graph->kinds.items[each];
        if (kind == TL_CAUSE_POSITION)
            return position_ns(graph, times_ns, point);
        if (kind == TL_CAUSE_REMAINDER && signbit(factor))
            return -TL_TIME_LIMIT_NS;
        int64_t delay_ns = graph->causes.items[each].delay_ns;
        /* The host keeps a nanosecond, so that its events keep their order, nesting and steps. */
        if (factor != 1 && kind <= TL_CAUSE_REMAINDER && delay_ns > 0)
            delay_ns = TL_MAX(kind == TL_CAUSE_HOST, scaled_ns(delay_ns, factor));
        time_ns = TL_MAX(time_ns, tl_add(times_ns[graph->causes.items[each].from], delay_ns));
    }
    return time_ns == TL_MISSING ? tl_point_ns(graph, point) : TL_MIN(time_ns, TL_TIME_LIMIT_NS);
}

/* Most points are the host's, and only follow the point before. A run of those is one entry of the
 * order, and needs no look at its causes. */
static void retime_run(const tl_cause_graph *graph, int64_t *times_ns, const double *factors,
                       tl_point_run run) {
    const int64_t *recorded_ns = graph->times_ns.items;
    int64_t time_ns = times_ns[run.first] =
        new_time_ns(graph, times_ns, run.first, factors[run.first]);
    for (uint32_t point = run.first + 1; point < run.end; point++) {
        int64_t delay_ns = tl_add(recorded_ns[point], -recorded_ns[point - 1]);
        if (factors[point] != 1 && delay_ns > 0)
            delay_ns = TL_MAX(1, scaled_ns(delay_ns, factors[point]));
        times_ns[point] = time_ns = TL_MIN(tl_add(time_ns, delay_ns), TL_TIME_LIMIT_NS);
    }
}

void tl_retime_into(const tl_cause_graph *graph, const double *factors, int64_t *times_ns) {
    TL_EACH(run, graph->order)
        retime_run(graph, times_ns, factors, *run);
}

int64_t *tl_retime(const tl_cause_graph *graph, const double *factors) {
    int64_t *times_ns = TL_NEW(int64_t, graph->times_ns.count);
    tl_retime_into(graph, factors, times_ns);
    return times_ns;
}

#include "causes/graph.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

typedef struct tl_listed_cause {
    int64_t delay_ns;
    uint32_t from;
    uint32_t next; /* an older cause of the same point, or the end of the list */
} listed_cause;

static bool is_listed(uint32_t link) {
    return link < TL_THEN_WORK;
}

static bool is_implied(uint32_t link) {
    return link == TL_THEN_HOST || link == TL_THEN_WORK;
}

void tl_cause_graph_free(tl_cause_graph *graph) {
    TL_RELEASE(graph->times_ns);
    TL_RELEASE(graph->first_causes);
    TL_RELEASE(graph->causes);
    TL_RELEASE(graph->kinds);
    TL_RELEASE(graph->order);
}

void tl_cause_graph_reserve(tl_cause_graph *graph, size_t points, size_t causes) {
    TL_RESERVE(graph->times_ns, graph->times_ns.count + points);
    TL_RESERVE(graph->first_causes, graph->first_causes.count + points);
    TL_RESERVE(graph->causes, graph->causes.count + causes);
    TL_RESERVE(graph->kinds, graph->kinds.count + causes);
}

uint32_t tl_add_points(tl_cause_graph *graph, size_t count) {
    size_t first = graph->times_ns.count;
    if (first + count > TL_NONE)
        tl_out_of_memory();
    tl_cause_graph_reserve(graph, count, 0);
    graph->times_ns.count = graph->first_causes.count = first + count;
    return (uint32_t)first;
}

uint32_t tl_add_point(tl_cause_graph *graph, int64_t time_ns) {
    uint32_t point = tl_add_points(graph, 1);
    graph->times_ns.items[point] = time_ns;
    graph->first_causes.items[point] = TL_NONE;
    return point;
}

static uint32_t list_cause(tl_cause_graph *graph, tl_cause cause, uint32_t next) {
    if (graph->causes.count == TL_THEN_WORK)
        tl_out_of_memory();
    TL_PUSH(graph->causes, (listed_cause){cause.delay_ns, cause.from, next});
    TL_PUSH(graph->kinds, (uint8_t)cause.kind);
    return (uint32_t)graph->causes.count - 1;
}

void tl_add_cause(tl_cause_graph *graph, uint32_t point, uint32_t from, tl_cause_kind kind,
                  int64_t delay_ns) {
    uint32_t *first = &graph->first_causes.items[point];
    *first = list_cause(graph, (tl_cause){delay_ns, from, kind}, *first);
}

static int64_t between_ns(const tl_cause_graph *graph, uint32_t from, uint32_t point) {
    return tl_add(tl_point_ns(graph, point), -tl_point_ns(graph, from));
}

static uint32_t next_link(const tl_cause_graph *graph, uint32_t link) {
    return is_listed(link) ? graph->causes.items[link].next : TL_NONE;
}

#define EACH_LINK(link, graph, point)                                                              \
    for (uint32_t link = (graph)->first_causes.items[point]; (link) != TL_NONE;                    \
         (link) = next_link(graph, link))

static inline tl_cause cause_at(const tl_cause_graph *graph, uint32_t point, uint32_t link) {
    if (is_listed(link))
        return (tl_cause){graph->causes.items[link].delay_ns, graph->causes.items[link].from,
                          graph->kinds.items[link]};
    return (tl_cause){between_ns(graph, point - 1, point), point - 1,
                      link == TL_THEN_HOST ? TL_CAUSE_HOST : TL_CAUSE_WORK};
}

/* The oldest cause of a point that has one, listed so that it can be changed. */
static listed_cause *oldest_cause(tl_cause_graph *graph, uint32_t point) {
    uint32_t before = TL_NONE;
    uint32_t link = graph->first_causes.items[point];
    for (; next_link(graph, link) != TL_NONE; link = next_link(graph, link))
        before = link;
    if (is_implied(link)) {
        link = list_cause(graph, cause_at(graph, point, link), TL_NONE);
        *(before == TL_NONE ? &graph->first_causes.items[point]
                            : &graph->causes.items[before].next) = link;
    }
    return &graph->causes.items[link];
}

void tl_limit_host_delay(tl_cause_graph *graph, uint32_t point, int64_t most_ns) {
    listed_cause *host = oldest_cause(graph, point);
    host->delay_ns = TL_MIN(host->delay_ns, most_ns);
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

/* The point `lateness` is no instant: it is by how much the transfer begins later than it did. So
 * only times of one rank are ever subtracted. An end has one cause, which is the event's work. */
void tl_add_collective(tl_cause_graph *graph, tl_span ends) {
    int64_t transfer_ns = INT64_MAX;
    TL_EACH(end, ends) {
        int64_t work_ns = oldest_cause(graph, *end)->delay_ns;
        transfer_ns = TL_MIN(transfer_ns, work_ns);
    }
    uint32_t lateness = tl_add_point(graph, 0);
    TL_EACH(end, ends) {
        uint32_t arrival = oldest_cause(graph, *end)->from;
        int64_t began_ns = tl_point_ns(graph, *end) - transfer_ns;
        uint32_t beginning = tl_add_point(graph, began_ns);
        tl_add_cause(graph, lateness, arrival, TL_CAUSE_JUNCTION, -began_ns);
        tl_add_cause(graph, beginning, arrival, TL_CAUSE_JUNCTION, 0);
        tl_add_cause(graph, beginning, lateness, TL_CAUSE_PEER, began_ns);
        *oldest_cause(graph, *end) = (listed_cause){transfer_ns, beginning, TL_NONE};
    }
}

static uint32_t last_link(const tl_cause_graph *graph, uint32_t point) {
    uint32_t last = TL_NONE;
    int64_t latest_ns = INT64_MIN;
    EACH_LINK(link, graph, point) {
        tl_cause cause = cause_at(graph, point, link);
        int64_t ready_ns = tl_add(tl_point_ns(graph, cause.from), cause.delay_ns);
        last = ready_ns > latest_ns ? link : last;
        latest_ns = TL_MAX(latest_ns, ready_ns);
    }
    return last;
}

tl_cause tl_last_cause(const tl_cause_graph *graph, uint32_t point) {
    uint32_t link = last_link(graph, point);
    return link == TL_NONE ? (tl_cause){.from = TL_NONE} : cause_at(graph, point, link);
}

int64_t tl_count_binding(const tl_cause_graph *graph, tl_cause_kind kind, const int64_t *times_ns) {
    int64_t count = 0;
    for (uint32_t point = 0; point < graph->times_ns.count; point++) {
        EACH_LINK(link, graph, point) {
            tl_cause cause = cause_at(graph, point, link);
            count +=
                cause.kind == kind && (times_ns[cause.from] + cause.delay_ns == times_ns[point] ||
                                       last_link(graph, point) == link);
        }
    }
    return count;
}

static void fit_delays(tl_cause_graph *graph, uint32_t point) {
    uint32_t link = graph->first_causes.items[point];
    uint32_t last = next_link(graph, link) == TL_NONE ? link : last_link(graph, point);
    for (; is_listed(link); link = next_link(graph, link)) {
        listed_cause *cause = &graph->causes.items[link];
        int64_t recorded_ns = between_ns(graph, cause->from, point);
        cause->delay_ns = link == last ? recorded_ns : TL_MIN(cause->delay_ns, recorded_ns);
    }
}

enum { UNSEEN, OPEN, ORDERED };

/* Orders a point whose causes are, and with it the run that it begins. */
static void put_in_order(tl_cause_graph *graph, uint8_t *states, uint32_t first) {
    const uint32_t *links = graph->first_causes.items;
    size_t count = graph->first_causes.count;
    uint32_t end = first;
    fit_delays(graph, first);
    do
        states[end++] = ORDERED;
    while (end < count && is_implied(links[end]));
    TL_PUSH(graph->order, (tl_point_run){first, end});
}

/* A point of the search, and the link to the cause of it that is being followed. */
typedef struct {
    uint32_t point, *link;
} visit;

static visit visit_run_of(tl_cause_graph *graph, uint32_t point) {
    while (is_implied(graph->first_causes.items[point]))
        point--;
    return (visit){point, &graph->first_causes.items[point]};
}

static bool may_be_dropped(const tl_cause_graph *graph, uint32_t link) {
    return is_listed(link) && graph->kinds.items[link] >= TL_CAUSE_STATED_WAIT;
}

/* Passes over the causes that are ordered. Returns the point of the next, or TL_NONE. */
static uint32_t next_unordered(tl_cause_graph *graph, const uint8_t *states, visit *at) {
    for (; is_listed(*at->link); at->link = &graph->causes.items[*at->link].next)
        if (states[graph->causes.items[*at->link].from] != ORDERED)
            return graph->causes.items[*at->link].from;
    return is_implied(*at->link) && states[at->point - 1] != ORDERED ? at->point - 1 : TL_NONE;
}

void tl_cause_graph_settle(tl_cause_graph *graph) {
    uint8_t *states = TL_NEW(uint8_t, graph->times_ns.count);
    TL_VECTOR(visit) path = {0};
    TL_RESERVE(graph->order, graph->causes.count);
    for (uint32_t root = 0; root < graph->times_ns.count; root++) {
        if (states[root] == UNSEEN)
            TL_PUSH(path, visit_run_of(graph, root));
        while (path.count) {
            visit *top = &TL_LAST(path);
            uint32_t from = next_unordered(graph, states, top);
            if (from == TL_NONE) {
                /* A point that has lost its other causes may have joined the run before it. */
                if (states[top->point] != ORDERED)
                    put_in_order(graph, states, top->point);
                path.count--;
                continue;
            }
            states[top->point] = OPEN;
            visit next = visit_run_of(graph, from);
            if (states[next.point] == UNSEEN) {
                TL_PUSH(path, next);
                continue;
            }
            for (; !may_be_dropped(graph, *top->link); top--, path.count--)
                states[top->point] = UNSEEN;
            *top->link = next_link(graph, *top->link);
        }
    }
    TL_RELEASE(path);
    tl_free(states);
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
    const listed_cause *after = &graph->causes.items[graph->first_causes.items[point]];
    uint32_t before = graph->causes.items[after->next].from;
    int64_t old_ns = between_ns(graph, before, after->from);
    int64_t new_ns = TL_MAX(0, tl_add(times_ns[after->from], -times_ns[before]));
    int64_t part_ns = between_ns(graph, before, point);
    if (new_ns != old_ns)
        part_ns = TL_MAX(TL_MIN(1, new_ns), scaled_ns(new_ns, (double)part_ns / (double)old_ns));
    return tl_add(times_ns[before], part_ns);
}

static inline int64_t reached_ns(int64_t from_ns, tl_cause cause, double factor,
                                 tl_retiming_use use) {
    if (factor != 1 && cause.kind <= TL_CAUSE_REMAINDER && cause.delay_ns > 0)
        cause.delay_ns = TL_MAX(use == TL_FOR_EVENTS && cause.kind == TL_CAUSE_HOST,
                                scaled_ns(cause.delay_ns, factor));
    return TL_MIN(tl_add(from_ns, cause.delay_ns), TL_TIME_LIMIT_NS);
}

static int64_t new_time_ns(const tl_cause_graph *graph, const int64_t *times_ns, uint32_t point,
                           double factor, tl_retiming_use use) {
    int64_t time_ns = TL_MISSING;
    EACH_LINK(link, graph, point) {
        tl_cause cause = cause_at(graph, point, link);
        if (cause.kind == TL_CAUSE_POSITION)
            return position_ns(graph, times_ns, point);
        if (cause.kind == TL_CAUSE_REMAINDER && signbit(factor))
            return -TL_TIME_LIMIT_NS;
        int64_t its_ns = reached_ns(times_ns[cause.from], cause, factor, use);
        time_ns = TL_MAX(time_ns, its_ns);
    }
    return time_ns == TL_MISSING ? tl_point_ns(graph, point) : time_ns;
}

static double factor_in(const int64_t *slot) {
    double factor;
    memcpy(&factor, slot, sizeof factor);
    return factor;
}

int64_t *tl_retime_in_place(const tl_cause_graph *graph, double *factors, tl_retiming_use use) {
    int64_t *times_ns = (void *)factors;
    const int64_t *recorded_ns = graph->times_ns.items;
    TL_EACH(run, graph->order) {
        uint32_t point = run->first;
        int64_t time_ns = new_time_ns(graph, times_ns, point, factor_in(&times_ns[point]), use);
        times_ns[point++] = time_ns;
        /* A run is of one kind, since the points of the GPU and of the host do not mix. */
        tl_cause cause = {.kind = graph->first_causes.items[run->end - 1] == TL_THEN_HOST
                                      ? TL_CAUSE_HOST
                                      : TL_CAUSE_WORK};
        for (; point < run->end; point++) {
            cause.delay_ns = tl_add(recorded_ns[point], -recorded_ns[point - 1]);
            times_ns[point] = time_ns =
                reached_ns(time_ns, cause, factor_in(&times_ns[point]), use);
        }
    }
    return times_ns;
}

int64_t *tl_retime(const tl_cause_graph *graph, const double *factors) {
    size_t count = graph->times_ns.count;
    return tl_retime_in_place(
        graph, memcpy(TL_NEW(double, count), factors, count * sizeof *factors), TL_FOR_EVENTS);
}

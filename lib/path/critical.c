#include "path/critical.h"

#include "base/map.h"
#include "base/sort.h"

const char *const tl_path_class_names[TL_PATH_CLASSES] = {
    "compute", "comm", "memcpy", "kernel_gap", "stream_wait", "launch", "host", "sync", "untraced",
};

struct tl_walker {
    const tl_causes *causes;
    const tl_trace *trace;
    tl_indices nodes;    /* ops and calls, by start */
    uint32_t *last_ends; /* by node: the point at which it and what it launched have ended */
    uint32_t *innermost; /* by host point: the op or call that is open just before it, or TL_NONE */
    tl_map call_of_remainder;
};

typedef struct {
    const tl_walker *walker;
    tl_path_legs *legs;
    int64_t floor_ns, now_ns;
    tl_map place_of_charge;
    tl_critical_path path;
} walk;

static bool is_work(const tl_trace *trace, uint32_t node) {
    tl_kind kind = tl_node_at(trace, node)->kind;
    return (kind == TL_KIND_OP || kind == TL_KIND_API) && !tl_is_step(trace, node);
}

static void list_work(tl_walker *walker) {
    const tl_causes *causes = walker->causes;
    tl_indices open = {0};
    /* Until its turn comes, a point holds the op or call that starts at it. */
    memset(walker->innermost, 0xFF, causes->host_point_count * sizeof *walker->innermost);
    for (uint32_t node = 0; node < walker->trace->nodes.count; node++)
        if (causes->points[node].start != TL_NONE && is_work(walker->trace, node))
            walker->innermost[causes->points[node].start - causes->first_host_point] = node;
    for (uint32_t place = 0; place < causes->host_point_count; place++) {
        uint32_t point = causes->first_host_point + place;
        uint32_t node = walker->innermost[place];
        while (open.count && causes->points[TL_LAST(open)].end < point)
            open.count--;
        walker->innermost[place] = open.count ? TL_LAST(open) : TL_NONE;
        if (node != TL_NONE) {
            TL_PUSH(open, node);
            TL_PUSH(walker->nodes, node);
            walker->last_ends[node] = causes->points[node].end;
        }
    }
    TL_RELEASE(open);
    tl_sort(walker->nodes.items, walker->nodes.count, tl_by_start, walker->trace);
}

/* The first on a tie. */
static uint32_t later(const tl_cause_graph *graph, uint32_t a, uint32_t b) {
    return tl_point_ns(graph, b) > tl_point_ns(graph, a) ? b : a;
}

tl_walker *tl_walker_open(const tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_walker *walker = TL_NEW(tl_walker, 1);
    *walker = (tl_walker){causes, trace, .last_ends = TL_NEW(uint32_t, trace->nodes.count),
                          .innermost = TL_NEW(uint32_t, causes->host_point_count)};
    list_work(walker);
    for (uint32_t event = 0; event < trace->gpu.count; event++) {
        uint32_t launch = causes->account->events[event].launch;
        if (launch != TL_NONE && is_work(trace, launch))
            walker->last_ends[launch] = later(causes->graph, walker->last_ends[launch],
                                              tl_event_points(&causes->pace, event).end);
    }
    TL_EACH(remainder, causes->remainders)
        if (remainder->call != TL_NONE)
            tl_map_set(&walker->call_of_remainder, remainder->point, remainder->call);
    return walker;
}

void tl_walker_close(tl_walker *walker) {
    TL_RELEASE(walker->nodes);
    tl_free(walker->last_ends);
    tl_free(walker->innermost);
    tl_map_free(&walker->call_of_remainder);
    tl_free(walker);
}

static size_t count_started_before(const tl_walker *walker, int64_t time_ns) {
    size_t count = 0;
    for (size_t high = walker->nodes.count; count < high;) {
        size_t middle = count + (high - count) / 2;
        if (tl_node_at(walker->trace, walker->nodes.items[middle])->start_ns < time_ns)
            count = middle + 1;
        else
            high = middle;
    }
    return count;
}

/* Moves back to `time_ns`, but never forwards or out of the window. */
static void charge(walk *state, tl_charge to, int64_t time_ns) {
    time_ns = TL_MAX(time_ns, state->floor_ns);
    if (time_ns >= state->now_ns)
        return;
    const tl_trace *trace = state->walker->trace;
    uint64_t key =
        tl_pair(to.class, to.example == TL_NONE ? TL_NONE : tl_node_at(trace, to.example)->name);
    uint32_t place = tl_map_get(&state->place_of_charge, key);
    if (place == TL_NONE) {
        tl_map_set(&state->place_of_charge, key, place = (uint32_t)state->path.charges.count);
        TL_PUSH(state->path.charges, to);
    }
    state->path.charges.items[place].time_ns += state->now_ns - time_ns;
    tl_path_legs *legs = state->legs;
    tl_path_leg *last = legs && legs->count ? &TL_LAST(*legs) : NULL;
    if (last && last->node == to.example && last->class == to.class &&
        last->time.start_ns == state->now_ns)
        last->time.start_ns = time_ns;
    else if (legs)
        TL_PUSH(*legs, (tl_path_leg){{time_ns, state->now_ns}, to.class, to.example});
    state->now_ns = time_ns;
}

/* What the time between a point and a cause of this kind is charged to. */
static tl_charge charge_for(const tl_walker *walker, uint32_t point, tl_cause_kind kind) {
    const tl_causes *causes = walker->causes;
    uint32_t node = point < causes->first_host_point ? walker->trace->gpu.items[point / 2]
                    : kind == TL_CAUSE_HOST ? walker->innermost[point - causes->first_host_point]
                                            : tl_map_get(&walker->call_of_remainder, point);
    if (node == TL_NONE)
        return (tl_charge){TL_ON_UNTRACED, TL_NONE};
    switch (kind) {
    case TL_CAUSE_WORK:
        return (tl_charge){(tl_path_class)tl_node_at(walker->trace, node)->gpu_class, node};
    case TL_CAUSE_HOST: return (tl_charge){TL_ON_HOST, node};
    case TL_CAUSE_REMAINDER: return (tl_charge){TL_ON_SYNC, node};
    case TL_CAUSE_LAUNCH:
    case TL_CAUSE_SLOW_LAUNCH: return (tl_charge){TL_ON_LAUNCH, node};
    case TL_CAUSE_STREAM: return (tl_charge){TL_ON_KERNEL_GAP, node};
    default: return (tl_charge){TL_ON_STREAM_WAIT, node};
    }
}

tl_critical_path tl_walk(const tl_walker *walker, tl_interval window, int64_t floor_ns,
                         tl_path_legs *legs) {
    const tl_cause_graph *graph = walker->causes->graph;
    walk state = {walker, legs, .path.end_ns = TL_MISSING};
    size_t first = count_started_before(walker, window.start_ns);
    size_t end = count_started_before(walker, window.end_ns);
    if (first >= end)
        return state.path;
    uint32_t point = walker->last_ends[walker->nodes.items[first]];
    for (size_t i = first; i < end; i++)
        point = later(graph, point, walker->last_ends[walker->nodes.items[i]]);
    state.path.cost = end - first;
    state.path.end_ns = state.now_ns = tl_point_ns(graph, point);
    state.floor_ns =
        TL_MAX(floor_ns, tl_node_at(walker->trace, walker->nodes.items[first])->start_ns);
    state.path.span_ns = TL_MAX(0, state.now_ns - state.floor_ns);
    for (tl_cause cause;
         state.now_ns > state.floor_ns && (cause = tl_last_cause(graph, point)).from != TL_NONE;
         state.path.cost++) {
        state.path.inferred |= cause.kind == TL_CAUSE_INFERRED_WAIT;
        charge(&state, charge_for(walker, point, cause.kind), tl_point_ns(graph, cause.from));
        point = cause.from;
    }
    charge(&state, (tl_charge){TL_ON_UNTRACED, TL_NONE}, state.floor_ns);
    tl_map_free(&state.place_of_charge);
    return state.path;
}

#include "path/critical.h"

#include "base/sort.h"

struct tl_walker {
    tl_waits *waits;
    const tl_trace *trace;
    tl_indices nodes;     /* ops and calls, by start */
    uint32_t *processes;  /* by thread */
    uint32_t *previous;   /* by a GPU event's place: the one before it on its stream, or TL_NONE */
    uint32_t *visits;     /* by place: the last walk that entered it */
    tl_map dependencies;  /* from an event to the last-ending one that it waits for */
    tl_map last_events;   /* from a call to the last of its events to end */
    tl_map awaited;       /* from a blocking call to its event */
    uint32_t walk_number; /* from 1 */
};

/* The walk is in a GPU event; or, if that is TL_NONE, on a host thread. */
typedef struct {
    tl_walker *walker;
    tl_cover cover;
    tl_cover reach; /* with processes for threads: of the nodes started so far, the last to end */
    int64_t floor_ns, now_ns;
    uint32_t event, thread;
    tl_map place_of_charge;
    tl_critical_path path;
} walk;

/* What a GPU event may have waited for. */
typedef struct {
    tl_path_class class;
    uint32_t node;
    int64_t time_ns;
} cause;

/* The first on a tie. Either may be TL_NONE. */
static uint32_t later(const tl_trace *trace, uint32_t a, uint32_t b) {
    return a == TL_NONE || (b != TL_NONE && tl_node_end_ns(trace, b) > tl_node_end_ns(trace, a))
               ? b
               : a;
}

/* The stream that a tag of a sync record names, in order of call; and how many of its events were
 * asked for up to `time_ns`. */
static size_t count_called(tl_schedule *schedule, uint32_t record, const char *tag, int64_t time_ns,
                           tl_span *events) {
    uint32_t stream = tl_stream_named_by(schedule, record, tag);
    *events = stream == TL_NONE ? (tl_span){0}
                                : tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_CALL);
    return tl_count_until(schedule, *events, TL_AT_CALL, time_ns);
}

static void add_dependency(tl_walker *walker, uint32_t record) {
    const tl_trace *trace = walker->trace;
    tl_schedule *schedule = &walker->waits->schedule;
    uint32_t waiting = tl_call_with(schedule, tl_node_at(trace, record)->link);
    uint32_t recording =
        tl_call_with(schedule, tl_tag_integer(tl_node_tags(trace, record),
                                              "wait_on_cuda_event_record_corr_id", TL_MISSING));
    if (waiting == TL_NONE || recording == TL_NONE)
        return;
    tl_span held;
    tl_span needed;
    size_t free_count =
        count_called(schedule, record, "stream", tl_node_at(trace, waiting)->start_ns, &held);
    size_t needed_count = count_called(schedule, record, "wait_on_stream",
                                       tl_node_at(trace, recording)->start_ns - 1, &needed);
    if (free_count == held.count || !needed_count)
        return;
    uint32_t source = needed.items[needed_count - 1];
    uint32_t known = tl_map_get(&walker->dependencies, held.items[free_count]);
    if (tl_call_of(schedule, source) != TL_NONE)
        tl_map_set(&walker->dependencies, held.items[free_count], later(trace, known, source));
}

static void link_streams(tl_walker *walker) {
    tl_schedule *schedule = &walker->waits->schedule;
    for (uint32_t stream = 0; stream < schedule->account->streams.count; stream++) {
        tl_span events = tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_START);
        for (size_t i = 0; i < events.count; i++)
            walker->previous[tl_node_at(walker->trace, events.items[i])->first_gpu] =
                i ? events.items[i - 1] : TL_NONE;
    }
}

static void link_calls(tl_walker *walker) {
    const tl_trace *trace = walker->trace;
    TL_EACH(event, trace->gpu) {
        uint32_t call = tl_call_of(&walker->waits->schedule, *event);
        if (call != TL_NONE)
            tl_map_set(&walker->last_events, call,
                       later(trace, tl_map_get(&walker->last_events, call), *event));
    }
    /* A driver call inside a blocking call waits for the same event. */
    TL_EACH(block, walker->waits->blocks)
        for (uint32_t node = block->call;
             block->awaited != TL_NONE && node < tl_node_at(trace, block->call)->end; node++)
            tl_map_set(&walker->awaited, node, block->awaited);
}

tl_walker *tl_walker_open(tl_waits *waits) {
    const tl_trace *trace = waits->trace;
    tl_walker *walker = TL_NEW(tl_walker, 1);
    *walker = (tl_walker){waits, trace, .processes = TL_NEW(uint32_t, trace->threads.count),
                          .previous = TL_NEW(uint32_t, trace->gpu.count),
                          .visits = TL_NEW(uint32_t, trace->gpu.count)};
    for (uint32_t index = 0; index < trace->nodes.count; index++) {
        const tl_node *node = tl_node_at(trace, index);
        if (node->kind == TL_KIND_SYNC &&
            tl_text_is(tl_node_name(trace, index), "Stream Wait Event"))
            add_dependency(walker, index);
        else if ((node->kind == TL_KIND_OP || node->kind == TL_KIND_API) &&
                 !(node->flags & TL_NODE_UNTIMED) && !tl_is_step(trace, index))
            TL_PUSH(walker->nodes, index);
    }
    tl_sort(walker->nodes.items, walker->nodes.count, tl_by_start, trace);
    tl_strings pids = {0};
    for (size_t thread = 0; thread < trace->threads.count; thread++)
        walker->processes[thread] = tl_intern(&pids, trace->threads.items[thread].pid);
    tl_strings_free(&pids);
    link_streams(walker);
    link_calls(walker);
    return walker;
}

void tl_walker_close(tl_walker *walker) {
    TL_RELEASE(walker->nodes);
    free(walker->processes);
    free(walker->previous);
    free(walker->visits);
    tl_map_free(&walker->dependencies);
    tl_map_free(&walker->last_events);
    tl_map_free(&walker->awaited);
    free(walker);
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

tl_span tl_window_nodes(const tl_walker *walker, tl_interval window) {
    size_t first = count_started_before(walker, window.start_ns);
    size_t end = count_started_before(walker, window.end_ns);
    return first < end ? (tl_span){walker->nodes.items + first, end - first} : (tl_span){0};
}

/* Moves back to `time_ns`, but never forwards or out of the window. */
static void charge(walk *state, tl_path_class class, uint32_t node, int64_t time_ns) {
    time_ns = TL_MAX(time_ns, state->floor_ns);
    if (time_ns >= state->now_ns)
        return;
    uint64_t key =
        tl_pair(class, node == TL_NONE ? TL_NONE : tl_node_at(state->walker->trace, node)->name);
    uint32_t place = tl_map_get(&state->place_of_charge, key);
    if (place == TL_NONE) {
        tl_map_set(&state->place_of_charge, key, place = (uint32_t)state->path.charges.count);
        TL_PUSH(state->path.charges, (tl_charge){class, node});
    }
    state->path.charges.items[place].time_ns += state->now_ns - time_ns;
    state->now_ns = time_ns;
}

/* Clocks that disagree could otherwise lead the walk in a circle. */
static bool is_unvisited(const tl_walker *walker, uint32_t event) {
    return event != TL_NONE &&
           walker->visits[tl_node_at(walker->trace, event)->first_gpu] != walker->walk_number;
}

static void consider(const tl_walker *walker, cause *latest, tl_path_class class, uint32_t event) {
    if (is_unvisited(walker, event) && tl_node_end_ns(walker->trace, event) > latest->time_ns)
        *latest = (cause){class, event, tl_node_end_ns(walker->trace, event)};
}

/* The event of another stream that ended just before this one began; or TL_NONE. */
static uint32_t likely_dependency(tl_walker *walker, uint32_t event) {
    tl_schedule *schedule = &walker->waits->schedule;
    int64_t start_ns = tl_node_at(walker->trace, event)->start_ns;
    tl_span events =
        tl_schedule_list(schedule, TL_PER_DEVICE, tl_device_of(schedule, event), TL_AT_END);
    for (size_t i = tl_count_until(schedule, events, TL_AT_END, start_ns);
         i-- > 0 && tl_node_end_ns(walker->trace, events.items[i]) >= start_ns - TL_START_COST_NS;)
        if (tl_stream_of(schedule, events.items[i]) != tl_stream_of(schedule, event))
            return events.items[i];
    return TL_NONE;
}

static cause cause_of(walk *state, uint32_t event) {
    tl_walker *walker = state->walker;
    const tl_trace *trace = walker->trace;
    const tl_node *node = tl_node_at(trace, event);
    cause latest = {TL_ON_UNTRACED, TL_NONE, TL_MISSING};
    consider(walker, &latest, TL_ON_KERNEL_GAP, walker->previous[node->first_gpu]);
    consider(walker, &latest, TL_ON_STREAM_WAIT, tl_map_get(&walker->dependencies, event));
    uint32_t call = tl_call_of(&walker->waits->schedule, event);
    if (call != TL_NONE && tl_node_at(trace, call)->start_ns > latest.time_ns)
        latest = (cause){TL_ON_LAUNCH, call, tl_node_at(trace, call)->start_ns};
    if (trace->kind_counts[TL_KIND_SYNC] || latest.time_ns > node->start_ns - TL_START_COST_NS)
        return latest;
    uint32_t likely = likely_dependency(walker, event);
    if (!is_unvisited(walker, likely))
        return latest;
    state->path.inferred |= state->now_ns > state->floor_ns;
    return (cause){TL_ON_STREAM_WAIT, likely, tl_node_end_ns(trace, likely)};
}

static void leave_event(walk *state) {
    tl_walker *walker = state->walker;
    uint32_t event = state->event;
    const tl_node *node = tl_node_at(walker->trace, event);
    walker->visits[node->first_gpu] = walker->walk_number;
    charge(state, (tl_path_class)node->gpu_class, event, node->start_ns);
    cause why = cause_of(state, event);
    charge(state, why.class, why.node == TL_NONE ? TL_NONE : event, why.time_ns);
    state->event = why.class == TL_ON_LAUNCH ? TL_NONE : why.node;
    if (why.class == TL_ON_LAUNCH)
        state->thread = tl_node_at(walker->trace, why.node)->thread;
}

/* `own` is the thread's last stretch, or NULL. */
static void cross_gap(walk *state, const tl_stretch *own) {
    const tl_walker *walker = state->walker;
    const tl_stretch *any =
        tl_cover_before(&state->reach, walker->processes[state->thread], state->now_ns);
    charge(state, TL_ON_UNTRACED, TL_NONE, any ? any->end_ns : TL_MISSING);
    if (any && (!own || own->end_ns < state->now_ns))
        state->thread = tl_node_at(walker->trace, any->node)->thread;
}

static void leave_host(walk *state) {
    const tl_walker *walker = state->walker;
    const tl_stretch *in = tl_cover_before(&state->cover, state->thread, state->now_ns);
    if (!in || in->end_ns < state->now_ns) {
        cross_gap(state, in);
        return;
    }
    uint32_t awaited = tl_map_get(&walker->awaited, in->node);
    if (is_unvisited(walker, awaited) && tl_node_end_ns(walker->trace, awaited) <= state->now_ns) {
        charge(state, TL_ON_SYNC, in->node, tl_node_end_ns(walker->trace, awaited));
        state->event = awaited;
    } else {
        charge(state, TL_ON_HOST, in->node, in->start_ns);
    }
}

static int by_process(const void *context, uint32_t a, uint32_t b) {
    const tl_walker *walker = context;
    return TL_COMPARE(walker->processes[tl_node_at(walker->trace, a)->thread],
                      walker->processes[tl_node_at(walker->trace, b)->thread]);
}

static void survey(walk *state, tl_span window) {
    const tl_walker *walker = state->walker;
    uint32_t *nodes = TL_NEW(uint32_t, window.count);
    memcpy(nodes, window.items, window.count * sizeof *nodes);
    tl_sort(nodes, window.count, by_process, walker);
    for (size_t i = 0; i < window.count; i++) {
        const tl_node *node = tl_node_at(walker->trace, nodes[i]);
        tl_stretch next = {node->start_ns, node->start_ns + node->dur_ns,
                           walker->processes[node->thread], nodes[i]};
        const tl_stretch *last = state->reach.count ? &TL_LAST(state->reach) : NULL;
        if (node->dur_ns > 0 &&
            (!last || last->thread != next.thread || last->end_ns < next.end_ns))
            TL_PUSH(state->reach, next);
    }
    tl_cover_nodes(&state->cover, walker->trace, nodes, window.count);
    free(nodes);
}

/* Puts the walk at the latest end among the nodes and their GPU events. */
static void begin(walk *state, tl_span window) {
    const tl_trace *trace = state->walker->trace;
    uint32_t last = window.items[0];
    TL_EACH(node, window)
        last = later(trace, last, *node);
    TL_EACH(node, window)
        last = later(trace, last, tl_map_get(&state->walker->last_events, *node));
    state->floor_ns = tl_node_at(trace, window.items[0])->start_ns;
    state->now_ns = tl_node_end_ns(trace, last);
    state->event = tl_kind_is_gpu(tl_node_at(trace, last)->kind) ? last : TL_NONE;
    state->thread = tl_node_at(trace, last)->thread;
}

tl_critical_path tl_walk(tl_walker *walker, tl_interval window) {
    walk state = {walker};
    tl_span nodes = tl_window_nodes(walker, window);
    if (!nodes.count)
        return state.path;
    walker->walk_number++;
    survey(&state, nodes);
    begin(&state, nodes);
    state.path.span_ns = state.now_ns - state.floor_ns;
    while (state.now_ns > state.floor_ns)
        (state.event == TL_NONE ? leave_host : leave_event)(&state);
    TL_RELEASE(state.cover);
    TL_RELEASE(state.reach);
    tl_map_free(&state.place_of_charge);
    return state.path;
}

/* Why a GPU event starts when it does: its launch, its stream, and waits that have no record. */
#include "base/pair_sort.h"
#include "base/sort.h"
#include "base/statistics.h"
#include "causes/parts.h"
#include "formats/vendor.h"

enum {
    DEFAULT_LAUNCH_DELAY_NS = 8000,
    DEFAULT_GAP_NS = 1000,
    LONGEST_TYPICAL_NS = 100000,
    LATE_NS = 10000,
    LATE_IN_GRAPH_NS = 2000, /* no launch comes between a graph's events */
    /* A late event may have waited for one that ended this near to its start. */
    ENDED_BEFORE_NS = 30000,
    ENDED_AFTER_NS = 2000,
    /* A search among the events that ended about some time gives up after so many. */
    MOST_TRIED = 64,
};

static int64_t start_ns_of(const tl_causes *causes, uint32_t event) {
    return tl_point_ns(causes->graph, tl_event_points(&causes->pace, event).start);
}

static int by_end(const void *causes, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_event_end_ns(causes, a), tl_event_end_ns(causes, b));
}

/* Events ahead of a stream's first launch were queued before the trace. Any other without a launch
 * was queued as late as can be. */
static void date_launches(tl_queues *queues, tl_span events) {
    const tl_causes *causes = queues->causes;
    int64_t next_ns = INT64_MAX;
    size_t first_linked = 0;
    for (size_t i = events.count; i--;) {
        uint32_t launch = tl_host_launch(causes, events.items[i]);
        next_ns = launch == TL_NONE ? TL_MIN(next_ns, start_ns_of(causes, events.items[i]))
                                    : tl_time_of(causes, launch).start_ns;
        first_linked = launch == TL_NONE ? first_linked : i;
        queues->launched_ns[events.items[i]] = next_ns;
    }
    int64_t reached_ns = INT64_MIN;
    for (size_t i = 0; i < events.count; i++) {
        int64_t *launched_ns = &queues->launched_ns[events.items[i]];
        *launched_ns = reached_ns = i < first_linked ? INT64_MIN : TL_MAX(reached_ns, *launched_ns);
    }
}

static int64_t typical_ns(tl_doubles *samples, int64_t default_ns) {
    int64_t median_ns =
        samples->count ? (int64_t)tl_median(samples->items, samples->count) : default_ns;
    TL_RELEASE(*samples);
    return median_ns;
}

const tl_call_name *tl_call_name_of(tl_queues *queues, uint32_t call) {
    const tl_trace *trace = queues->causes->account->trace;
    tl_call_name *known = &queues->call_names[tl_node_at(trace, call)->name];
    if (!known->is_known) {
        tl_text name = tl_node_name(trace, call);
        *known = (tl_call_name){true, tl_is_graph_launch(name), tl_is_stream_wait(name),
                                tl_is_copy_call(name) || tl_wait_kind_named(name) != TL_WAIT_NONE,
                                (uint32_t)tl_launch_queue_limit(name)};
    }
    return known;
}

static void find_graphs(tl_queues *queues) {
    const tl_trace *trace = queues->causes->account->trace;
    for (uint32_t event = 0; event < trace->gpu.count; event++) {
        uint32_t launch = tl_host_launch(queues->causes, event);
        if (launch != TL_NONE && tl_call_name_of(queues, launch)->launches_graph)
            queues->is_in_graph[event] = tl_node_gpu(trace, launch).count > 1;
    }
}

/* A delay in which another event ended may have been a wait for that one. */
static bool is_typical(tl_queues *queues, uint32_t event, int64_t delay_ns) {
    int64_t start_ns = start_ns_of(queues->causes, event);
    return delay_ns <= LONGEST_TYPICAL_NS &&
           (delay_ns <= LATE_NS / 2 ||
            tl_last_to_end(queues, tl_event_gpu(queues->causes->account, event),
                           (tl_interval){start_ns - delay_ns, start_ns}, start_ns) == TL_NONE);
}

/* A graph's launch is slow, and that time is the host's. */
static void find_typical_delays(tl_queues *queues) {
    const tl_causes *causes = queues->causes;
    tl_doubles delays = {0};
    tl_doubles gaps = {0};
    for (size_t stream = 0; stream < causes->account->streams.count; stream++) {
        int64_t reached_ns = INT64_MIN;
        tl_span events = tl_group_span(&causes->lanes->events, stream);
        TL_EACH(event, events) {
            uint32_t launch = tl_host_launch(causes, *event);
            tl_interval call = launch == TL_NONE ? (tl_interval){0} : tl_time_of(causes, launch);
            int64_t delay_ns =
                tl_add(start_ns_of(causes, *event), -TL_MAX(call.start_ns, reached_ns));
            if (launch != TL_NONE && is_typical(queues, *event, delay_ns)) {
                if (reached_ns <= call.start_ns && !queues->is_in_graph[*event])
                    TL_PUSH(delays, (double)delay_ns);
                else if (reached_ns > call.end_ns + LATE_NS)
                    TL_PUSH(gaps, (double)TL_MAX(delay_ns, 0));
            }
            reached_ns = TL_MAX(reached_ns, tl_event_end_ns(causes, *event));
        }
    }
    queues->launch_delay_ns = typical_ns(&delays, DEFAULT_LAUNCH_DELAY_NS);
    queues->gap_ns = typical_ns(&gaps, DEFAULT_GAP_NS);
}

/* `keys` is left holding the starts. */
static uint32_t *sort_by_start(const tl_causes *causes, int64_t *keys) {
    size_t count = causes->pace.event_count;
    uint32_t *events = tl_identity(count);
    for (uint32_t event = 0; event < count; event++)
        keys[event] = start_ns_of(causes, event);
    tl_sort_pairs(keys, events, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first])
            end++;
        if (end - first > 1)
            tl_sort(events + first, end - first, by_end, causes);
    }
    return events;
}

static uint32_t *sorted_copy(const uint32_t *events, int64_t *keys, size_t count) {
    uint32_t *copy = memcpy(TL_NEW(uint32_t, count), events, count * sizeof *events);
    tl_sort_pairs(keys, copy, count);
    return copy;
}

static tl_groups group_by_stream(const tl_account *account, const uint32_t *events) {
    size_t count = account->trace->gpu.count;
    uint32_t *streams = TL_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        streams[i] = account->events[events[i]].stream;
    tl_groups groups = tl_group_by_number(streams, account->streams.count, events, count);
    tl_free(streams);
    return groups;
}

tl_queues tl_queues_open(tl_causes *causes) {
    const tl_account *account = causes->account;
    size_t count = account->trace->gpu.count;
    int64_t *keys = TL_NEW(int64_t, count);
    tl_queues queues = {causes, TL_NEW(int64_t, count), sort_by_start(causes, keys),
                        .is_in_graph = TL_NEW(bool, count),
                        .call_names =
                            TL_NEW(tl_call_name, tl_strings_count(&account->trace->strings))};
    causes->lanes->events = group_by_stream(account, queues.by_start);
    for (size_t stream = 0; stream < account->streams.count; stream++)
        date_launches(&queues, tl_group_span(&causes->lanes->events, stream));
    for (size_t i = 0; i < count; i++)
        keys[i] = queues.launched_ns[queues.by_start[i]];
    queues.by_launch = sorted_copy(queues.by_start, keys, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = tl_event_end_ns(causes, queues.by_start[i]);
    queues.by_end = sorted_copy(queues.by_start, keys, count);
    queues.ends_ns = keys;
    find_graphs(&queues);
    find_typical_delays(&queues);
    return queues;
}

void tl_queues_close(tl_queues *queues) {
    tl_free(queues->launched_ns);
    tl_free(queues->by_start);
    tl_free(queues->by_launch);
    tl_free(queues->by_end);
    tl_free(queues->ends_ns);
    tl_free(queues->is_in_graph);
    tl_free(queues->call_names);
}

/* An event that starts before the one ahead of it has ended keeps that overlap and the order of the
 * starts, and its own time begins at that end. */
static void link_stream(tl_queues *queues, tl_span events) {
    tl_causes *causes = queues->causes;
    tl_cause_graph *graph = causes->graph;
    uint32_t reached = TL_NONE;
    TL_EACH(event, events) {
        tl_points its = tl_event_points(&causes->pace, *event);
        int64_t reached_ns = reached == TL_NONE ? INT64_MIN : tl_point_ns(graph, reached);
        bool overlaps = reached_ns > tl_point_ns(graph, its.start);
        bool is_covered = reached_ns > tl_point_ns(graph, its.end);
        uint32_t launch = tl_host_launch(causes, *event);
        if (overlaps)
            tl_add_cause(graph, its.start, tl_event_points(&causes->pace, event[-1]).start,
                         TL_CAUSE_STREAM, 0);
        if (launch != TL_NONE)
            tl_add_cause(graph, its.start, causes->points[launch].start, TL_CAUSE_LAUNCH,
                         queues->launch_delay_ns);
        if (reached != TL_NONE)
            tl_add_cause(graph, its.start, reached, TL_CAUSE_STREAM, queues->gap_ns);
        if (overlaps && !is_covered)
            tl_add_cause(graph, its.end, tl_add_junction(graph, its.start, reached), TL_CAUSE_WORK,
                         tl_point_ns(graph, its.end) - reached_ns);
        else
            graph->first_causes.items[its.end] = TL_THEN_WORK;
        reached = is_covered ? tl_add_junction(graph, reached, its.end) : its.end;
    }
}

void tl_link_streams(tl_queues *queues) {
    for (size_t stream = 0; stream < queues->causes->account->streams.count; stream++)
        link_stream(queues, tl_group_span(&queues->causes->lanes->events, stream));
}

void tl_infer_wait(tl_queues *queues, uint32_t event, int64_t called_ns) {
    tl_causes *causes = queues->causes;
    const tl_account *account = causes->account;
    for (uint32_t stream = 0; stream < account->streams.count; stream++) {
        if (stream == account->events[event].stream ||
            account->streams.items[stream].gpu != tl_event_gpu(account, event))
            continue;
        tl_span others = tl_group_span(&causes->lanes->events, stream);
        size_t count = 0;
        for (size_t high = others.count; count < high;) {
            size_t middle = count + (high - count) / 2;
            if (queues->launched_ns[others.items[middle]] < called_ns &&
                tl_event_end_ns(causes, others.items[middle]) <= start_ns_of(causes, event))
                count = middle + 1;
            else
                high = middle;
        }
        if (count)
            tl_add_cause(causes->graph, tl_event_points(&causes->pace, event).start,
                         tl_event_points(&causes->pace, others.items[count - 1]).end,
                         TL_CAUSE_INFERRED_WAIT, queues->gap_ns);
    }
}

/* It searches outwards from where the last search ended. */
static size_t count_ended(tl_queues *queues, int64_t time_ns) {
    const int64_t *ends_ns = queues->ends_ns;
    size_t count = queues->causes->pace.event_count;
    size_t low = queues->last_found;
    size_t high = low;
    for (size_t stride = 1; low && ends_ns[low - 1] > time_ns; stride *= 2)
        low -= TL_MIN(stride, low);
    for (size_t stride = 1; high < count && ends_ns[high] <= time_ns; stride *= 2)
        high += TL_MIN(stride, count - high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ends_ns[middle] <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return queues->last_found = low;
}

/* The events that ended in (start, end], or the last few of them. */
static tl_span ended_in(tl_queues *queues, tl_interval time) {
    size_t end = count_ended(queues, time.end_ns);
    size_t first = end;
    while (first && end - first < MOST_TRIED && queues->ends_ns[first - 1] > time.start_ns)
        first--;
    return (tl_span){queues->by_end + first, end - first};
}

uint32_t tl_last_to_end(tl_queues *queues, uint32_t gpu, tl_interval time, int64_t launched_ns) {
    tl_span ended = ended_in(queues, time);
    while (ended.count--) {
        uint32_t event = ended.items[ended.count];
        if (queues->launched_ns[event] < launched_ns &&
            (gpu == TL_NONE || tl_event_gpu(queues->causes->account, event) == gpu))
            return event;
    }
    return TL_NONE;
}

static void infer_wait_for(const tl_queues *queues, uint32_t event, uint32_t awaited) {
    const tl_pace *pace = &queues->causes->pace;
    tl_add_cause(queues->causes->graph, tl_event_points(pace, event).start,
                 tl_event_points(pace, awaited).end, TL_CAUSE_INFERRED_WAIT, queues->gap_ns);
}

static bool share_launch(const tl_causes *causes, uint32_t a, uint32_t b) {
    return a != TL_NONE && tl_host_launch(causes, a) != TL_NONE &&
           tl_host_launch(causes, a) == tl_host_launch(causes, b);
}

/* A graph's branch has joined before its stream forks again, or before the graph's last event. That
 * leaves no mark if the branch ended early, but binds after a change. Collectives queue up instead.
 */
static void join_branch(const tl_queues *queues, uint32_t branch_end, uint32_t event) {
    const tl_causes *causes = queues->causes;
    if (share_launch(causes, branch_end, event) &&
        tl_event_end_ns(causes, branch_end) <= start_ns_of(causes, event))
        infer_wait_for(queues, event, branch_end);
}

/* `previous` is the event before it on its stream, or TL_NONE. */
static bool follow_other_stream(tl_queues *queues, uint32_t event, uint32_t previous,
                                int64_t late_ns) {
    const tl_causes *causes = queues->causes;
    const tl_account *account = causes->account;
    int64_t start_ns = start_ns_of(causes, event);
    bool is_slight = late_ns <= LATE_NS;
    int64_t since_ns = start_ns - (is_slight ? late_ns : ENDED_BEFORE_NS) - 1;
    tl_span ended = ended_in(queues, (tl_interval){since_ns, start_ns + ENDED_AFTER_NS});
    while (ended.count--) {
        uint32_t other = ended.items[ended.count];
        if (account->events[other].stream == account->events[event].stream ||
            queues->launched_ns[other] > queues->launched_ns[event] ||
            start_ns_of(causes, other) >= start_ns ||
            (is_slight && !share_launch(causes, other, event)))
            continue;
        infer_wait_for(queues, event, other);
        if (tl_event_node(account, event)->gpu_class != TL_CLASS_COMM)
            join_branch(queues, previous, other);
        return true;
    }
    return false;
}

/* With no launch to go by, the GPU's last event before it is the best guess at what the host or the
 * stream waited for. Tied to its own stream, a rarely used one would hold back all the others.
 * Returns how late it is then. */
static int64_t follow_last_end(tl_queues *queues, uint32_t event, int64_t late_ns) {
    const tl_causes *causes = queues->causes;
    int64_t start_ns = start_ns_of(causes, event);
    uint32_t last = tl_last_to_end(queues, tl_event_gpu(causes->account, event),
                                   (tl_interval){tl_add(start_ns, -late_ns), start_ns}, start_ns);
    if (last == TL_NONE)
        return late_ns;
    infer_wait_for(queues, event, last);
    return start_ns - tl_event_end_ns(causes, last);
}

/* A first launch loads its kernel before it queues it, and that time is the host's. */
static bool follow_slow_launch(tl_queues *queues, uint32_t event) {
    tl_causes *causes = queues->causes;
    uint32_t launch = tl_host_launch(causes, event);
    tl_interval call = tl_time_of(causes, launch);
    int64_t start_ns = start_ns_of(causes, event);
    if (start_ns - queues->launch_delay_ns - LATE_NS > call.end_ns)
        return false;
    tl_add_cause(causes->graph, tl_event_points(&causes->pace, event).start,
                 causes->points[launch].start, TL_CAUSE_SLOW_LAUNCH, start_ns - call.start_ns);
    TL_PUSH(causes->slow_launches, event);
    return true;
}

/* An event with no cause would keep its time and hold back all that follows it. */
static void follow_anything(tl_queues *queues, const uint32_t *event) {
    tl_causes *causes = queues->causes;
    if (event > queues->by_start && queues->launched_ns[*event] != INT64_MIN)
        tl_add_cause(causes->graph, tl_event_points(&causes->pace, *event).start,
                     tl_event_points(&causes->pace, event[-1]).start, TL_CAUSE_STREAM, 0);
}

static void explain_start(tl_queues *queues, const uint32_t *event, uint32_t previous) {
    tl_causes *causes = queues->causes;
    const tl_cause_graph *graph = causes->graph;
    uint32_t start = tl_event_points(&causes->pace, *event).start;
    tl_cause cause = tl_last_cause(graph, start);
    if (cause.from == TL_NONE) {
        if (!follow_other_stream(queues, *event, previous, INT64_MAX))
            follow_anything(queues, event);
        return;
    }
    int64_t late_ns =
        tl_add(tl_point_ns(graph, start), -tl_add(tl_point_ns(graph, cause.from), cause.delay_ns));
    if (late_ns <= LATE_NS) {
        causes->inferred += cause.kind == TL_CAUSE_INFERRED_WAIT ||
                            (late_ns > LATE_IN_GRAPH_NS && queues->is_in_graph[*event] &&
                             follow_other_stream(queues, *event, previous, late_ns));
    } else if (follow_other_stream(queues, *event, previous, late_ns)) {
        causes->inferred++;
    } else if (cause.kind != TL_CAUSE_LAUNCH || !follow_slow_launch(queues, *event)) {
        if (tl_host_launch(causes, *event) == TL_NONE)
            late_ns = follow_last_end(queues, *event, late_ns);
        causes->unexplained_ns = tl_add(causes->unexplained_ns, late_ns);
        causes->late_count++;
    }
}

/* Ties the last event of each stream of a graph to the graph's last. */
static void join_graph(const tl_queues *queues, uint32_t launch, uint32_t *joined) {
    const tl_causes *causes = queues->causes;
    const tl_account *account = causes->account;
    uint32_t first = tl_node_at(account->trace, launch)->first_gpu;
    uint32_t end = first + (uint32_t)tl_node_gpu(account->trace, launch).count;
    uint32_t last = first;
    for (uint32_t event = first; event < end; event++) {
        uint32_t *its = &joined[account->events[event].stream];
        if (*its < first || *its >= end || by_end(causes, event, *its) >= 0)
            *its = event;
        last = by_end(causes, event, last) >= 0 ? event : last;
    }
    for (uint32_t event = first; event < end; event++)
        if (joined[account->events[event].stream] == event &&
            account->events[event].stream != account->events[last].stream)
            join_branch(queues, event, last);
}

void tl_explain_late_starts(tl_queues *queues) {
    const tl_causes *causes = queues->causes;
    const tl_account *account = causes->account;
    size_t size = account->streams.count * sizeof(uint32_t);
    uint32_t *latest = memset(TL_NEW(uint32_t, account->streams.count), 0xFF, size);
    tl_span events = {queues->by_start, causes->pace.event_count};
    TL_EACH(event, events) {
        explain_start(queues, event, latest[account->events[*event].stream]);
        latest[account->events[*event].stream] = *event;
    }
    memset(latest, 0xFF, size);
    for (uint32_t event = 0; event < events.count; event++) {
        uint32_t launch = tl_host_launch(causes, event);
        if (queues->is_in_graph[event] && tl_node_at(account->trace, launch)->first_gpu == event)
            join_graph(queues, launch, latest);
    }
    tl_free(latest);
}

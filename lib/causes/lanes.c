/* The chains of the host, the names of streams, and the places of instants on both. */
#include "account/host.h"
#include "base/sort.h"
#include "causes/parts.h"

enum { ASLEEP_NS = 100000 };

static bool is_host_work(const tl_node *node) {
    return (tl_kind_is_host(node->kind) || node->kind == TL_KIND_RANGE) &&
           !(node->flags & TL_NODE_UNTIMED);
}

/* An edge is twice a node, plus one for its end. */
static int64_t edge_ns(const tl_trace *trace, uint32_t edge) {
    const tl_node *node = tl_node_at(trace, edge / 2);
    return node->start_ns + (edge % 2 ? node->dur_ns : 0);
}

static int by_time(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(edge_ns(trace, a), edge_ns(trace, b));
}

/* The main thread sleeps while autograd's run, so they are one chain. Each chain is left holding
 * its edges, nearly in order. */
static void gather_edges(tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_lanes *lanes = causes->lanes;
    const tl_host *host = tl_host_of(causes->account);
    for (uint32_t thread = 0; thread < trace->threads.count; thread++)
        lanes->chain_of_thread[thread] = tl_leading_thread(host, thread);
    tl_indices open = {0};
    for (uint32_t node = 0; node <= trace->nodes.count; node++) {
        while (open.count && tl_node_at(trace, TL_LAST(open))->end <= node) {
            uint32_t ended = open.items[--open.count];
            TL_PUSH(lanes->chains[lanes->chain_of_thread[tl_node_at(trace, ended)->thread]],
                    2 * ended + 1);
        }
        if (node == trace->nodes.count || !is_host_work(tl_node_at(trace, node)))
            continue;
        TL_PUSH(lanes->chains[lanes->chain_of_thread[tl_node_at(trace, node)->thread]], 2 * node);
        TL_PUSH(open, node);
    }
    TL_RELEASE(open);
}

/* The main chain is the one that launches most. A process that launches nothing has the source's.
 */
static void find_main_chains(tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_lanes *lanes = causes->lanes;
    uint32_t count = (uint32_t)trace->threads.count;
    uint32_t *launches = TL_NEW(uint32_t, count);
    for (uint32_t event = 0; event < trace->gpu.count; event++)
        if (tl_host_launch(causes, event) != TL_NONE)
            launches[lanes->chain_of_thread[tl_node_at(trace, tl_host_launch(causes, event))
                                                ->thread]]++;
    tl_map main_of_process = {0};
    uint64_t most = 0;
    lanes->main = TL_NONE;
    for (uint32_t chain = 0; chain < count; chain++) {
        tl_id process = tl_intern(&lanes->processes, trace->threads.items[chain].pid);
        uint32_t rival = tl_map_get(&main_of_process, process);
        if (launches[chain] > (rival == TL_NONE ? 0 : launches[rival]))
            tl_map_set(&main_of_process, process, chain);
        uint64_t weight = tl_pair(launches[chain], (uint32_t)lanes->chains[chain].count);
        lanes->main = weight > most ? chain : lanes->main;
        most = TL_MAX(most, weight);
    }
    for (uint32_t thread = 0; thread < count; thread++) {
        uint32_t main = tl_map_get(
            &main_of_process, tl_strings_find(&lanes->processes, trace->threads.items[thread].pid));
        lanes->main_of_thread[thread] = main == TL_NONE ? lanes->main : main;
    }
    tl_map_free(&main_of_process);
    free(launches);
}

static size_t count_points_until(const tl_cause_graph *graph, const tl_indices *lane,
                                 int64_t time_ns) {
    size_t low = 0;
    for (size_t high = lane->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tl_point_ns(graph, lane->items[middle]) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A thread sleeps inside its frames and its step, so those do not show that it is awake. */
static void link_chain(tl_causes *causes, uint32_t chain) {
    const tl_trace *trace = causes->account->trace;
    tl_cause_graph *graph = causes->graph;
    const tl_lanes *lanes = causes->lanes;
    uint32_t main = lanes->main_of_thread[chain];
    int64_t open = 0;
    TL_EACH(point, lanes->chains[chain]) {
        bool is_first = point == lanes->chains[chain].items;
        int64_t time_ns = tl_point_ns(graph, *point);
        int64_t since_ns = is_first ? INT64_MAX : tl_add(time_ns, -tl_point_ns(graph, point[-1]));
        size_t earlier = main != chain && !open && since_ns > ASLEEP_NS
                             ? count_points_until(graph, &lanes->chains[main], time_ns)
                             : 0;
        uint32_t waker = earlier ? lanes->chains[main].items[earlier - 1] : TL_NONE;
        if (!is_first)
            tl_add_cause(graph, *point, point[-1], TL_CAUSE_HOST, earlier ? 1 : since_ns);
        if (earlier)
            tl_add_cause(graph, *point, waker, TL_CAUSE_WAKING,
                         tl_add(time_ns, -tl_point_ns(graph, waker)));
        uint32_t node = causes->host_nodes.items[*point - causes->first_host_point];
        if (main != chain && tl_node_at(trace, node)->kind != TL_KIND_FRAME &&
            !tl_is_step(trace, node))
            open += causes->points[node].start == *point ? 1 : -1;
    }
}

void tl_link_host(tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_lanes *lanes = causes->lanes;
    size_t count = trace->threads.count;
    lanes->chain_of_thread = TL_NEW(uint32_t, count);
    lanes->main_of_thread = TL_NEW(uint32_t, count);
    lanes->chains = TL_NEW(tl_indices, count);
    gather_edges(causes);
    find_main_chains(causes);
    causes->first_host_point = (uint32_t)causes->graph->times_ns.count;
    for (tl_indices *chain = lanes->chains; chain < lanes->chains + count; chain++) {
        tl_sort(chain->items, chain->count, by_time, trace);
        TL_EACH(edge, *chain) {
            tl_points *points = &causes->points[*edge / 2];
            uint32_t point = tl_add_point(causes->graph, edge_ns(trace, *edge));
            TL_PUSH(causes->host_nodes, *edge / 2);
            TL_PUSH(causes->host_names, 2 * tl_node_at(trace, *edge / 2)->name + *edge % 2);
            *(*edge % 2 ? &points->end : &points->start) = point;
            *edge = point;
        }
    }
    for (uint32_t chain = 0; chain < count; chain++)
        link_chain(causes, chain);
}

static tl_text tag_or(tl_causes *causes, uint32_t node, const char *key, tl_text fallback) {
    tl_text value =
        tl_tag_text(tl_node_tags(causes->account->trace, node), key, &causes->lanes->arena);
    return value.data ? value : fallback;
}

uint32_t tl_stream_beside(tl_causes *causes, uint32_t node, tl_text name) {
    tl_buffer *key = &causes->lanes->key;
    key->size = 0;
    tl_put(key, tag_or(causes, node, "device", tl_node_thread(causes->account->trace, node)->pid));
    tl_put_char(key, '\t');
    tl_put(key, name);
    tl_put_char(key, '\t');
    tl_put(key, tag_or(causes, node, "process", TL_ABSENT));
    return tl_intern(&causes->lanes->stream_keys, tl_buffer_text(key));
}

/* Processes may share a correlation id. TL_NONE stands for any process. */
static uint64_t call_key(tl_id process, int64_t id) {
    return (uint64_t)id ^ (uint64_t)(process + 1) << 44;
}

uint32_t tl_call_beside(tl_causes *causes, uint32_t record, int64_t id) {
    tl_text pid = tag_or(causes, record, "process", TL_ABSENT);
    tl_id process = pid.data ? tl_strings_find(&causes->lanes->processes, pid) : TL_NONE;
    return id == TL_MISSING ? TL_NONE : tl_map_get(&causes->lanes->calls, call_key(process, id));
}

void tl_name_streams(tl_causes *causes) {
    const tl_account *account = causes->account;
    const tl_trace *trace = account->trace;
    tl_lanes *lanes = causes->lanes;
    lanes->streams = TL_NEW(tl_indices, account->streams.count);
    /* The account numbers its streams in this order too. */
    for (uint32_t event = 0; event < trace->gpu.count; event++) {
        uint32_t stream = account->events[event].stream;
        if (stream == tl_strings_count(&lanes->stream_keys))
            tl_stream_beside(causes, trace->gpu.items[event], account->streams.items[stream].name);
    }
    for (uint32_t call = (uint32_t)trace->nodes.count;
         trace->kind_counts[TL_KIND_SYNC] && call--;) {
        const tl_node *node = tl_node_at(trace, call);
        if (node->kind != TL_KIND_API || !is_host_work(node) || node->link == TL_MISSING ||
            tl_node_gpu(trace, call).count)
            continue;
        tl_id process = tl_strings_find(&lanes->processes, tl_node_thread(trace, call)->pid);
        tl_map_set(&lanes->calls, call_key(process, node->link), call);
        tl_map_set(&lanes->calls, call_key(TL_NONE, node->link), call);
    }
}

void tl_lanes_free(tl_causes *causes) {
    tl_lanes *lanes = causes->lanes;
    for (size_t chain = 0; chain < causes->account->trace->threads.count; chain++)
        TL_RELEASE(lanes->chains[chain]);
    for (size_t stream = 0; stream < causes->account->streams.count; stream++)
        TL_RELEASE(lanes->streams[stream]);
    free(lanes->chain_of_thread);
    free(lanes->main_of_thread);
    free(lanes->chains);
    free(lanes->streams);
    tl_strings_free(&lanes->stream_keys);
    tl_strings_free(&lanes->processes);
    tl_buffer_free(&lanes->key);
    tl_arena_free(&lanes->arena);
    tl_map_free(&lanes->calls);
    free(lanes);
}

uint32_t tl_point_on(tl_cause_graph *graph, const tl_indices *lane, int64_t time_ns, bool is_end) {
    if (!lane || !lane->count)
        return tl_add_point(graph, time_ns);
    size_t count = count_points_until(graph, lane, time_ns - is_end);
    uint32_t before = lane->items[count ? count - 1 : 0];
    uint32_t after = lane->items[count < lane->count ? count : count - 1];
    if (tl_point_ns(graph, is_end ? after : before) == time_ns)
        return is_end ? after : before;
    if (before == after)
        return tl_add_follower(graph, time_ns, before, TL_CAUSE_JUNCTION);
    uint32_t point = tl_add_follower(graph, time_ns, before, TL_CAUSE_POSITION);
    tl_add_cause(graph, point, after, TL_CAUSE_POSITION, 0);
    return point;
}

/* A sync record lies on a stream, but has the times of its call. */
static const tl_indices *lane_of(tl_causes *causes, uint32_t node) {
    const tl_trace *trace = causes->account->trace;
    const tl_lanes *lanes = causes->lanes;
    if (node != TL_NONE && tl_node_at(trace, node)->kind == TL_KIND_SYNC) {
        uint32_t call = tl_call_beside(causes, node, tl_node_at(trace, node)->link);
        node = call == TL_NONE ? node : call;
    }
    if (node != TL_NONE) {
        const tl_indices *chain =
            &lanes->chains[lanes->chain_of_thread[tl_node_at(trace, node)->thread]];
        if (chain->count)
            return chain;
        uint32_t stream = tl_stream_beside(causes, node, tl_node_thread(trace, node)->tid);
        if (stream < causes->account->streams.count)
            return &lanes->streams[stream];
    }
    return lanes->main != TL_NONE           ? &lanes->chains[lanes->main]
           : causes->account->streams.count ? lanes->streams
                                            : NULL;
}

tl_points tl_place(tl_causes *causes, uint32_t node, tl_interval time) {
    const tl_indices *lane = lane_of(causes, node);
    return (tl_points){tl_point_on(causes->graph, lane, time.start_ns, false),
                       tl_point_on(causes->graph, lane, time.end_ns, true)};
}

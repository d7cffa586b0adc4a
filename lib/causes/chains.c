/* The points of the nodes, and the chains that those of the host form. The node table is much
 * larger than the graph, so it is read only twice. */
#include "account/host.h"
#include "base/pair_sort.h"
#include "causes/parts.h"

enum { ASLEEP_NS = 100000 };

/* Counts the points of each chain. Returns how many events each launches; the caller frees that.
 * The main thread sleeps while autograd's run, so they are one chain. */
static uint32_t *measure_chains(tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_lanes *lanes = causes->lanes;
    const tl_host *host = tl_host_of(causes->account);
    uint32_t *launches = TL_NEW(uint32_t, trace->threads.count);
    for (uint32_t thread = 0; thread < trace->threads.count; thread++)
        lanes->chain_of_thread[thread] = tl_leading_thread(host, thread);
    TL_EACH(node, trace->nodes) {
        uint32_t launch =
            tl_kind_is_gpu(node->kind) ? tl_host_launch(causes, node->first_gpu) : TL_NONE;
        if (launch != TL_NONE)
            launches[lanes->chain_of_thread[tl_node_at(trace, launch)->thread]]++;
        else if (tl_is_host_work(node))
            lanes->chains[lanes->chain_of_thread[node->thread]].count += 2;
    }
    return launches;
}

/* The main chain is the one that launches most. A process that launches nothing has the source's.
 */
static void find_main_chains(tl_causes *causes, const uint32_t *launches) {
    const tl_trace *trace = causes->account->trace;
    tl_lanes *lanes = causes->lanes;
    uint32_t count = (uint32_t)trace->threads.count;
    tl_map main_of_process = {0};
    uint64_t most = 0;
    lanes->main = TL_NONE;
    for (uint32_t chain = 0; chain < count; chain++) {
        tl_id process = tl_intern(&lanes->processes, trace->threads.items[chain].pid);
        uint32_t rival = tl_map_get(&main_of_process, process);
        if (launches[chain] > (rival == TL_NONE ? 0 : launches[rival]))
            tl_map_set(&main_of_process, process, chain);
        uint64_t weight = tl_pair(launches[chain], lanes->chains[chain].count);
        lanes->main = weight > most ? chain : lanes->main;
        most = TL_MAX(most, weight);
    }
    for (uint32_t thread = 0; thread < count; thread++) {
        uint32_t main = tl_map_get(
            &main_of_process, tl_strings_find(&lanes->processes, trace->threads.items[thread].pid));
        lanes->main_of_thread[thread] = main == TL_NONE ? lanes->main : main;
    }
    tl_map_free(&main_of_process);
}

/* Until a chain is linked, the `first_causes` of its points hold their edges. An edge is twice a
 * node, plus one for its end. */
static void put_edge(tl_causes *causes, uint32_t *next_points, uint32_t node, bool is_end) {
    const tl_node *at = tl_node_at(causes->account->trace, node);
    uint32_t point = next_points[causes->lanes->chain_of_thread[at->thread]]++;
    causes->graph->times_ns.items[point] = at->start_ns + (is_end ? at->dur_ns : 0);
    causes->graph->first_causes.items[point] = 2 * node + is_end;
}

static void put_event(tl_causes *causes, uint32_t node) {
    const tl_trace *trace = causes->account->trace;
    tl_cause_graph *graph = causes->graph;
    tl_points its = tl_event_points(&causes->pace, tl_node_at(trace, node)->first_gpu);
    graph->times_ns.items[its.start] = tl_node_at(trace, node)->start_ns;
    graph->times_ns.items[its.end] = tl_node_end_ns(trace, node);
    graph->first_causes.items[its.start] = graph->first_causes.items[its.end] = TL_NONE;
    causes->points[node] = its;
}

/* Tree order leaves each chain nearly in order of time. A thread sleeps inside its frames and its
 * step, so those do not show that it is awake. */
static void put_nodes(tl_causes *causes, bool *is_awake_in) {
    const tl_trace *trace = causes->account->trace;
    uint32_t *next_points = TL_NEW(uint32_t, trace->threads.count);
    for (size_t chain = 0; chain < trace->threads.count; chain++)
        next_points[chain] = causes->lanes->chains[chain].first;
    tl_indices open = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        if (tl_is_host_work(tl_node_at(trace, node))) {
            put_edge(causes, next_points, node, false);
            TL_PUSH(open, node);
            is_awake_in[node] =
                tl_node_at(trace, node)->kind != TL_KIND_FRAME && !tl_is_step(trace, node);
        } else if (tl_kind_is_gpu(tl_node_at(trace, node)->kind)) {
            put_event(causes, node);
        } else {
            causes->points[node] = (tl_points){TL_NONE, TL_NONE};
        }
        while (open.count && tl_node_at(trace, TL_LAST(open))->end <= node + 1)
            put_edge(causes, next_points, open.items[--open.count], true);
    }
    TL_RELEASE(open);
    tl_free(next_points);
}

static void link_chain(tl_causes *causes, tl_lane chain) {
    uint32_t *links = causes->graph->first_causes.items;
    for (uint32_t point = chain.first; point < chain.first + chain.count; point++) {
        tl_points *points = &causes->points[links[point] / 2];
        *(links[point] % 2 ? &points->end : &points->start) = point;
        links[point] = point == chain.first ? TL_NONE : TL_THEN_HOST;
    }
}

/* The points at which a chain that is not yet linked has slept. */
static void find_wakings(const tl_causes *causes, tl_lane chain, const bool *is_awake_in,
                         tl_indices *points) {
    const tl_cause_graph *graph = causes->graph;
    int64_t open = 0;
    for (uint32_t point = chain.first; point < chain.first + chain.count; point++) {
        uint32_t edge = graph->first_causes.items[point];
        if (!open && (point == chain.first || tl_add(tl_point_ns(graph, point),
                                                     -tl_point_ns(graph, point - 1)) > ASLEEP_NS))
            TL_PUSH(*points, point);
        if (is_awake_in[edge / 2])
            open += edge % 2 ? -1 : 1;
    }
}

/* `earlier` is how many points of the main chain come before the last waking, which is no later. */
static void wake(tl_cause_graph *graph, uint32_t point, const tl_lane *main, uint32_t *earlier) {
    int64_t time_ns = tl_point_ns(graph, point);
    tl_lane ahead = {main->first + *earlier, 1};
    while (*earlier + 2 * (size_t)ahead.count < main->count &&
           tl_point_ns(graph, ahead.first + ahead.count) <= time_ns)
        ahead.count *= 2;
    if (*earlier + 2 * (size_t)ahead.count >= main->count)
        ahead.count = main->count - *earlier;
    *earlier += tl_count_points_until(graph, &ahead, time_ns);
    if (!*earlier)
        return;
    uint32_t waker = main->first + *earlier - 1;
    if (graph->first_causes.items[point] != TL_NONE)
        tl_limit_host_delay(graph, point, 1);
    tl_add_cause(graph, point, waker, TL_CAUSE_WAKING, tl_add(time_ns, -tl_point_ns(graph, waker)));
}

static void link_chains(tl_causes *causes, const bool *is_awake_in) {
    tl_cause_graph *graph = causes->graph;
    const tl_lanes *lanes = causes->lanes;
    size_t count = causes->account->trace->threads.count;
    for (const tl_lane *chain = lanes->chains; chain < lanes->chains + count; chain++)
        if (chain->count)
            tl_sort_pairs(graph->times_ns.items + chain->first,
                          graph->first_causes.items + chain->first, chain->count);
    tl_indices wakings = {0};
    for (uint32_t chain = 0; chain < count; chain++) {
        wakings.count = 0;
        if (lanes->main_of_thread[chain] != chain)
            find_wakings(causes, lanes->chains[chain], is_awake_in, &wakings);
        link_chain(causes, lanes->chains[chain]);
        uint32_t earlier = 0;
        TL_EACH(point, wakings)
            wake(graph, *point, &lanes->chains[lanes->main_of_thread[chain]], &earlier);
    }
    TL_RELEASE(wakings);
}

void tl_add_node_points(tl_causes *causes) {
    const tl_trace *trace = causes->account->trace;
    tl_lanes *lanes = causes->lanes;
    size_t count = trace->threads.count;
    lanes->chain_of_thread = TL_NEW(uint32_t, count);
    lanes->main_of_thread = TL_NEW(uint32_t, count);
    lanes->chains = TL_NEW(tl_lane, count);
    uint32_t *launches = measure_chains(causes);
    find_main_chains(causes, launches);
    tl_free(launches);
    causes->pace.first_point = tl_add_points(causes->graph, 2 * trace->gpu.count);
    causes->pace.event_count = (uint32_t)trace->gpu.count;
    causes->first_host_point = (uint32_t)causes->graph->times_ns.count;
    for (tl_lane *chain = lanes->chains; chain < lanes->chains + count; chain++) {
        chain->first = tl_add_points(causes->graph, chain->count);
        causes->host_point_count += chain->count;
    }
    causes->points = TL_NEW(tl_points, trace->nodes.count);
    bool *is_awake_in = TL_NEW(bool, trace->nodes.count);
    put_nodes(causes, is_awake_in);
    link_chains(causes, is_awake_in);
    tl_free(is_awake_in);
}

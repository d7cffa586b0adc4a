/* Parts the time of a call that waited into its own cost, the wait, and what remained after it. */
#include "base/sort.h"
#include "base/statistics.h"
#include "causes/parts.h"

enum { DEFAULT_COST_NS = 5000, GREATEST_SYNC_COST_NS = 10000, HELD_MARGIN_NS = 2000 };

/* A host that slept goes on within this time of the GPU's end, and within this part of its sleep.
 */
enum { LONGEST_WAKING_NS = 300000, WAKING_PART = 3, SHORTEST_SLEEP_NS = 100000 };

/* The durations of the calls of one name that nothing held. */
typedef struct {
    tl_doubles durations;
    int64_t median_ns;
} cost;

static bool was_pending(const tl_causes *causes, const tl_possible_wait *candidate) {
    return candidate->awaited.point != TL_NONE &&
           tl_point_ns(causes->graph, candidate->awaited.point) >
               tl_node_at(causes->account->trace, candidate->call)->start_ns;
}

/* A call may have points inside it. The wait ends at the one after the longest stretch. */
static uint32_t end_of_wait(const tl_cause_graph *graph, tl_points call, int64_t awaited_ns) {
    uint32_t end = call.start + 1;
    for (uint32_t point = end + 1; point <= call.end; point++)
        if (tl_point_ns(graph, point) - tl_point_ns(graph, point - 1) >
            tl_point_ns(graph, end) - tl_point_ns(graph, end - 1))
            end = point;
    while (end < call.end && tl_point_ns(graph, end) + TL_SKEW_NS < awaited_ns)
        end++;
    return end;
}

/* Makes the host wait for a point between two of its own. Returns the point of the remainder. */
static uint32_t link_wait(tl_cause_graph *graph, tl_points host, uint32_t awaited,
                          int64_t cost_ns) {
    int64_t awaited_ns = tl_point_ns(graph, awaited);
    uint32_t end = end_of_wait(graph, host, awaited_ns);
    int64_t early_ns = TL_MAX(0, tl_add(tl_point_ns(graph, end - 1), -awaited_ns));
    uint32_t done =
        tl_add_follower(graph, tl_point_ns(graph, end) - early_ns, awaited, TL_CAUSE_REMAINDER);
    if (!early_ns)
        tl_limit_host_delay(graph, end, cost_ns);
    tl_add_cause(graph, end, done, TL_CAUSE_BLOCKING, 0);
    return done;
}

/* A call that did not wait gets the cause too, since a change may make it wait. */
static void link_call(tl_causes *causes, const tl_possible_wait *candidate, tl_wait_kind kind,
                      int64_t cost_ns) {
    tl_interval call = tl_node_interval(causes->account->trace, candidate->call);
    int64_t awaited_ns = tl_point_ns(causes->graph, candidate->awaited.point);
    uint32_t done = link_wait(causes->graph, causes->points[candidate->call],
                              candidate->awaited.point, cost_ns);
    TL_PUSH(causes->remainders, (tl_remainder){candidate->call, done});
    if (awaited_ns > call.start_ns)
        TL_PUSH(causes->waits, (tl_wait){candidate->call, candidate->awaited.event, kind,
                                         TL_MIN(awaited_ns, call.end_ns) - call.start_ns});
}

typedef struct {
    TL_VECTOR(cost) costs;
    tl_map of_name; /* a place in those */
} costs;

/* Only the names of the calls that await something have a cost. */
static costs find_costs(const tl_causes *causes, const tl_followed_calls *calls) {
    const tl_trace *trace = causes->account->trace;
    costs found = {0};
    TL_EACH(candidate, calls->may_wait) {
        tl_id name = tl_node_at(trace, candidate->call)->name;
        if (candidate->awaited.point != TL_NONE && tl_map_get(&found.of_name, name) == TL_NONE) {
            tl_map_set(&found.of_name, name, (uint32_t)found.costs.count);
            TL_PUSH(found.costs, (cost){.median_ns = DEFAULT_COST_NS});
        }
    }
    for (size_t i = 0, next = 0; found.costs.count && i < calls->all.count; i++) {
        if (next < calls->may_wait.count &&
            calls->may_wait.items[next].call == calls->all.items[i]) {
            const tl_possible_wait *candidate = &calls->may_wait.items[next++];
            if (candidate->at_full_queue || was_pending(causes, candidate))
                continue;
        }
        const tl_node *call = tl_node_at(trace, calls->all.items[i]);
        uint32_t place = tl_map_get(&found.of_name, call->name);
        if (place != TL_NONE)
            TL_PUSH(found.costs.items[place].durations, (double)call->dur_ns);
    }
    TL_EACH(each, found.costs) {
        if (each->durations.count)
            each->median_ns = (int64_t)tl_median(each->durations.items, each->durations.count);
        TL_RELEASE(each->durations);
    }
    return found;
}

void tl_link_blocking_calls(tl_causes *causes, const tl_followed_calls *calls) {
    const tl_trace *trace = causes->account->trace;
    costs usual = find_costs(causes, calls);
    TL_EACH(candidate, calls->may_wait) {
        const tl_node *call = tl_node_at(trace, candidate->call);
        if (candidate->kind != TL_WAIT_NONE)
            TL_PUSH(causes->blocking_calls, candidate->call);
        if (candidate->awaited.point == TL_NONE)
            continue;
        int64_t median_ns = usual.costs.items[tl_map_get(&usual.of_name, call->name)].median_ns;
        if (candidate->kind != TL_WAIT_NONE)
            link_call(causes, candidate, candidate->kind, TL_MIN(median_ns, GREATEST_SYNC_COST_NS));
        else if (call->dur_ns - median_ns > median_ns + HELD_MARGIN_NS)
            link_call(causes, candidate, TL_WAIT_QUEUE, median_ns);
    }
    TL_RELEASE(usual.costs);
    tl_map_free(&usual.of_name);
}

/* What a chain has launched so far: the op of its last launch, and the event that ends last. */
typedef struct {
    uint32_t op, event;
} launcher;

static bool is_outer_op(const tl_trace *trace, uint32_t node) {
    return tl_node_at(trace, node)->kind == TL_KIND_OP && !tl_is_step(trace, node) &&
           !(tl_node_at(trace, node)->flags & TL_NODE_UNTIMED);
}

/* By node: the outermost op at or above it, else itself. Every pruning of the tree keeps those. */
static uint32_t *find_outer_ops(const tl_trace *trace) {
    uint32_t *outer = tl_identity(trace->nodes.count);
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        if (parent != TL_NONE && is_outer_op(trace, outer[parent]))
            outer[node] = outer[parent];
    }
    return outer;
}

/* The host waited if it launched nothing while the GPU worked off its queue, and then went on. */
void tl_infer_blocking(const tl_queues *queues) {
    tl_causes *causes = queues->causes;
    const tl_trace *trace = causes->account->trace;
    uint32_t *outer = find_outer_ops(trace);
    launcher *chains =
        memset(TL_NEW(launcher, trace->threads.count), 0xFF, trace->threads.count * sizeof *chains);
    tl_span events = {queues->by_launch, trace->gpu.count};
    TL_EACH(event, events) {
        uint32_t launch = tl_host_launch(causes, *event);
        if (launch == TL_NONE)
            continue;
        uint32_t op = outer[launch];
        launcher *its = &chains[causes->lanes->chain_of_thread[tl_node_at(trace, op)->thread]];
        int64_t drained_ns = its->op == TL_NONE ? INT64_MIN : tl_event_end_ns(causes, its->event);
        if (its->op != TL_NONE && causes->points[its->op].end < causes->points[op].start) {
            int64_t slept_ns = tl_add(drained_ns, -tl_node_end_ns(trace, its->op));
            int64_t waking_ns = tl_add(tl_node_at(trace, op)->start_ns, -drained_ns);
            if (slept_ns >= SHORTEST_SLEEP_NS && waking_ns >= 0 &&
                waking_ns <= TL_MIN(LONGEST_WAKING_NS, slept_ns / WAKING_PART)) {
                uint32_t done =
                    link_wait(causes->graph,
                              (tl_points){causes->points[its->op].end, causes->points[op].start},
                              tl_event_points(&causes->pace, its->event).end, DEFAULT_COST_NS);
                TL_PUSH(causes->remainders, (tl_remainder){TL_NONE, done});
            }
        }
        *its = (launcher){op, tl_event_end_ns(causes, *event) > drained_ns ? *event : its->event};
    }
    tl_free(chains);
    tl_free(outer);
}

/* The names of streams, and the places of instants on streams and on the chains of the host. */
#include "base/sort.h"
#include "causes/parts.h"
#include "formats/vendor.h"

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

/* A set of the correlation ids that sync records name. The caller frees it. */
static tl_map list_named_ids(const tl_trace *trace) {
    tl_map ids = {0};
    uint64_t left = trace->kind_counts[TL_KIND_SYNC];
    for (uint32_t node = 0; left && node < trace->nodes.count; node++) {
        if (tl_node_at(trace, node)->kind != TL_KIND_SYNC)
            continue;
        tl_map_set(&ids, (uint64_t)tl_node_at(trace, node)->link, 0);
        tl_map_set(&ids, (uint64_t)tl_awaited_call(trace, node), 0);
        left--;
    }
    return ids;
}

int64_t tl_awaited_call(const tl_trace *trace, uint32_t record) {
    return tl_tag_integer(tl_node_tags(trace, record), TL_KEY_AWAITED_CALL, TL_MISSING);
}

void tl_name_streams(tl_causes *causes) {
    const tl_account *account = causes->account;
    const tl_trace *trace = account->trace;
    tl_lanes *lanes = causes->lanes;
    lanes->streams = TL_NEW(tl_lane, account->streams.count);
    /* The account numbers its streams in this order too. */
    for (uint32_t event = 0; event < trace->gpu.count; event++) {
        uint32_t stream = account->events[event].stream;
        if (stream == tl_strings_count(&lanes->stream_keys))
            tl_stream_beside(causes, trace->gpu.items[event], account->streams.items[stream].name);
    }
    tl_map named = list_named_ids(trace);
    for (uint32_t call = (uint32_t)trace->nodes.count; named.count && call--;) {
        const tl_node *node = tl_node_at(trace, call);
        if (node->kind != TL_KIND_API || !tl_is_host_work(node) || node->link == TL_MISSING ||
            tl_node_gpu(trace, call).count || tl_map_get(&named, (uint64_t)node->link) == TL_NONE)
            continue;
        tl_id process = tl_strings_find(&lanes->processes, tl_node_thread(trace, call)->pid);
        tl_map_set(&lanes->calls, call_key(process, node->link), call);
        tl_map_set(&lanes->calls, call_key(TL_NONE, node->link), call);
    }
    tl_map_free(&named);
}

void tl_lanes_free(tl_causes *causes) {
    tl_lanes *lanes = causes->lanes;
    for (size_t stream = 0; stream < causes->account->streams.count; stream++)
        tl_free(lanes->streams[stream].points);
    tl_groups_free(&lanes->events);
    tl_free(lanes->chain_of_thread);
    tl_free(lanes->main_of_thread);
    tl_free(lanes->chains);
    tl_free(lanes->streams);
    tl_strings_free(&lanes->stream_keys);
    tl_strings_free(&lanes->processes);
    tl_buffer_free(&lanes->key);
    tl_arena_free(&lanes->arena);
    tl_map_free(&lanes->calls);
    tl_free(lanes);
}

static int by_time(const void *graph, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_point_ns(graph, a), tl_point_ns(graph, b));
}

const tl_lane *tl_stream_lane(tl_causes *causes, uint32_t stream) {
    tl_lane *lane = &causes->lanes->streams[stream];
    if (lane->points)
        return lane;
    tl_span events = tl_group_span(&causes->lanes->events, stream);
    lane->points = TL_NEW(uint32_t, 2 * events.count);
    TL_EACH(event, events) {
        lane->points[lane->count++] = tl_event_points(&causes->pace, *event).start;
        lane->points[lane->count++] = tl_event_points(&causes->pace, *event).end;
    }
    tl_sort(lane->points, lane->count, by_time, causes->graph);
    return lane;
}

static uint32_t point_at(const tl_lane *lane, uint32_t place) {
    return lane->points ? lane->points[place] : lane->first + place;
}

uint32_t tl_count_points_until(const tl_cause_graph *graph, const tl_lane *lane, int64_t time_ns) {
    uint32_t low = 0;
    for (uint32_t high = lane->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (tl_point_ns(graph, point_at(lane, middle)) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t tl_point_on(tl_cause_graph *graph, const tl_lane *lane, int64_t time_ns, bool is_end) {
    if (!lane || !lane->count)
        return tl_add_point(graph, time_ns);
    uint32_t count = tl_count_points_until(graph, lane, time_ns - is_end);
    uint32_t before = point_at(lane, count ? count - 1 : 0);
    uint32_t after = point_at(lane, count < lane->count ? count : count - 1);
    if (tl_point_ns(graph, is_end ? after : before) == time_ns)
        return is_end ? after : before;
    if (before == after)
        return tl_add_follower(graph, time_ns, before, TL_CAUSE_JUNCTION);
    uint32_t point = tl_add_follower(graph, time_ns, before, TL_CAUSE_POSITION);
    tl_add_cause(graph, point, after, TL_CAUSE_POSITION, 0);
    return point;
}

/* A sync record lies on a stream, but has the times of its call. */
static const tl_lane *lane_of(tl_causes *causes, uint32_t node) {
    const tl_trace *trace = causes->account->trace;
    const tl_lanes *lanes = causes->lanes;
    if (node != TL_NONE && tl_node_at(trace, node)->kind == TL_KIND_SYNC) {
        uint32_t call = tl_call_beside(causes, node, tl_node_at(trace, node)->link);
        node = call == TL_NONE ? node : call;
    }
    if (node != TL_NONE) {
        const tl_lane *chain =
            &lanes->chains[lanes->chain_of_thread[tl_node_at(trace, node)->thread]];
        if (chain->count)
            return chain;
        uint32_t stream = tl_stream_beside(causes, node, tl_node_thread(trace, node)->tid);
        if (stream < causes->account->streams.count)
            return tl_stream_lane(causes, stream);
    }
    return lanes->main != TL_NONE           ? &lanes->chains[lanes->main]
           : causes->account->streams.count ? tl_stream_lane(causes, 0)
                                            : NULL;
}

tl_points tl_place(tl_causes *causes, uint32_t node, tl_interval time) {
    const tl_lane *lane = lane_of(causes, node);
    return (tl_points){tl_point_on(causes->graph, lane, time.start_ns, false),
                       tl_point_on(causes->graph, lane, time.end_ns, true)};
}

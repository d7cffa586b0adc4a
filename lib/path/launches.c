/* How long launched work waits to start, and how deep the queues get. */
#include "base/statistics.h"
#include "path/waits.h"

enum { LONG_DELAY_NS = 100000, LONG_CALL_NS = 50000, FULL_QUEUE = 1024 };

typedef struct {
    int64_t longest, full_ns;
} queue;

typedef struct {
    tl_stream_label label;
    queue depth;
    tl_doubles delays_ns;
    double median_delay_us;
    int64_t longest_delay_ns, long_delays, long_calls, short_events;
} launches;

/* clang-format off */
static const tl_field fields[] = {
    {TL_INCLUDE(tl_stream_fields)},
    {"events", TL_VALUE, TL_MEMBER(launches, delays_ns.count), TL_IS_COUNT, TL_NO_UNIT, "GPU events that have a launch"},
    {"median_delay_us", TL_MEDIAN, TL_MEMBER(launches, median_delay_us), TL_NO_ROLE, TL_US, "from the end of a launch to the start of its event"},
    {"max_delay_us", TL_GREATEST, TL_MEMBER(launches, longest_delay_ns), TL_NO_ROLE, TL_US, "the longest such delay"},
    {"max_queue", TL_VALUE, TL_MEMBER(launches, depth.longest), TL_NO_ROLE, TL_NO_UNIT, "the most events launched and not yet started"},
    {"delays_over_100us", TL_VALUE, TL_MEMBER(launches, long_delays), TL_NO_ROLE, TL_NO_UNIT, "events with a delay that long"},
    {"calls_over_50us", TL_VALUE, TL_MEMBER(launches, long_calls), TL_NO_ROLE, TL_NO_UNIT, "events whose launch took that long"},
    {"shorter_than_call", TL_VALUE, TL_MEMBER(launches, short_events), TL_NO_ROLE, TL_NO_UNIT, "events that took less time than their launch"},
    {"queue_full_us", TL_VALUE, TL_MEMBER(launches, depth.full_ns), TL_NO_ROLE, TL_US, "time with 1024 or more events queued"},
    {0},
};
/* clang-format on */

static void measure_delays(launches *found, const tl_schedule *schedule, tl_span events) {
    TL_EACH(event, events) {
        uint32_t call = tl_call_of(schedule, *event);
        if (call == TL_NONE)
            continue;
        const tl_node *asked = tl_node_at(schedule->trace, call);
        const tl_node *ran = tl_node_at(schedule->trace, *event);
        int64_t delay_ns = TL_MAX(ran->start_ns - (asked->start_ns + asked->dur_ns), 0);
        TL_PUSH(found->delays_ns, (double)delay_ns);
        found->longest_delay_ns = TL_MAX(found->longest_delay_ns, delay_ns);
        found->long_delays += delay_ns > LONG_DELAY_NS;
        found->long_calls += asked->dur_ns > LONG_CALL_NS;
        found->short_events += ran->dur_ns < asked->dur_ns;
    }
}

static queue measure_queue(tl_schedule *schedule, uint32_t stream) {
    const tl_trace *trace = schedule->trace;
    tl_span rises = tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_CALL);
    tl_span falls = tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_START);
    queue found = {0};
    int64_t length = 0;
    int64_t since_ns = 0;
    size_t risen = tl_count_until(schedule, rises, TL_AT_CALL, TL_MISSING);
    for (size_t fallen = 0; fallen < falls.count;) {
        int64_t fall_ns = tl_node_at(trace, falls.items[fallen])->start_ns;
        int64_t rise_ns =
            risen < rises.count
                ? tl_node_at(trace, tl_call_of(schedule, rises.items[risen]))->start_ns
                : INT64_MAX;
        found.full_ns += length >= FULL_QUEUE ? TL_MIN(rise_ns, fall_ns) - since_ns : 0;
        since_ns = TL_MIN(rise_ns, fall_ns);
        if (rise_ns <= fall_ns) {
            risen++;
            length++;
        } else {
            length -= tl_call_of(schedule, falls.items[fallen++]) != TL_NONE;
        }
        found.longest = TL_MAX(found.longest, length);
    }
    return found;
}

static void add_row(tl_sheet *sheet, tl_schedule *schedule, uint32_t device, uint32_t stream,
                    queue depth) {
    launches row = {tl_label_stream(schedule, device, stream), depth};
    measure_delays(&row, schedule,
                   stream == TL_NONE
                       ? tl_schedule_list(schedule, TL_PER_DEVICE, device, TL_AT_START)
                       : tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_START));
    row.median_delay_us = tl_median(row.delays_ns.items, row.delays_ns.count) / 1e3;
    if (row.delays_ns.count)
        tl_add_row(sheet, fields, &row);
    TL_RELEASE(row.delays_ns);
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_waits *waits = context;
    tl_schedule *schedule = &waits->schedule;
    const tl_stream *streams = schedule->account->streams.items;
    tl_sheet *sheet = tl_empty_sheet(def);
    uint32_t *order = tl_streams_in_order(schedule);
    for (size_t i = 0; i < schedule->account->streams.count; i++) {
        uint32_t device = streams[order[i]].gpu;
        if (!i || streams[order[i - 1]].gpu != device)
            add_row(sheet, schedule, device, TL_NONE, (queue){TL_MISSING, TL_MISSING});
        add_row(sheet, schedule, device, order[i], measure_queue(schedule, order[i]));
    }
    tl_free(order);
    return sheet;
}

const tl_sheet_def tl_launches_def = {
    "launches", "How long launched work waits to start, and how deep the queues get.", fields,
    make};

/* How long launched work waits to start, and how deep the queues get. */
#include "base/statistics.h"
#include "path/waits.h"

enum { LONG_DELAY_NS = 100000, LONG_CALL_NS = 50000, FULL_QUEUE = 1024 };

typedef struct {
    tl_doubles delays_ns;
    int64_t longest_delay_ns, long_delays, long_calls, short_events;
} delays;

typedef struct {
    int64_t longest, full_ns;
} queue;

static delays measure_delays(const tl_schedule *schedule, tl_span events) {
    delays found = {0};
    TL_EACH(event, events) {
        uint32_t call = tl_call_of(schedule, *event);
        if (call == TL_NONE)
            continue;
        const tl_node *asked = tl_node_at(schedule->trace, call);
        const tl_node *ran = tl_node_at(schedule->trace, *event);
        int64_t delay_ns = TL_MAX(ran->start_ns - (asked->start_ns + asked->dur_ns), 0);
        TL_PUSH(found.delays_ns, (double)delay_ns);
        found.longest_delay_ns = TL_MAX(found.longest_delay_ns, delay_ns);
        found.long_delays += delay_ns > LONG_DELAY_NS;
        found.long_calls += asked->dur_ns > LONG_CALL_NS;
        found.short_events += ran->dur_ns < asked->dur_ns;
    }
    return found;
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
    delays found = measure_delays(
        schedule, stream == TL_NONE
                      ? tl_schedule_list(schedule, TL_PER_DEVICE, device, TL_AT_START)
                      : tl_schedule_list(schedule, TL_PER_STREAM, stream, TL_AT_START));
    size_t count = found.delays_ns.count;
    if (!count)
        return;
    tl_add_stream_row(sheet, schedule, device, stream);
    tl_sheet_put(sheet, "events", tl_integer_cell((int64_t)count));
    tl_sheet_put(sheet, "median_delay_us",
                 tl_number_cell(tl_median(found.delays_ns.items, count) / 1e3));
    tl_sheet_put(sheet, "max_delay_us", tl_time_cell(found.longest_delay_ns));
    tl_sheet_put(sheet, "max_queue", tl_integer_cell(depth.longest));
    tl_sheet_put(sheet, "delays_over_100us", tl_integer_cell(found.long_delays));
    tl_sheet_put(sheet, "calls_over_50us", tl_integer_cell(found.long_calls));
    tl_sheet_put(sheet, "shorter_than_call", tl_integer_cell(found.short_events));
    tl_sheet_put(sheet, "queue_full_us", tl_time_cell(depth.full_ns));
    TL_RELEASE(found.delays_ns);
}

tl_sheet *tl_launches_sheet(tl_waits *waits) {
    tl_schedule *schedule = &waits->schedule;
    const tl_stream *streams = schedule->streams.items;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("launches"));
    uint32_t *order = tl_streams_in_order(schedule);
    for (size_t i = 0; i < schedule->streams.count; i++) {
        uint32_t device = streams[order[i]].device;
        if (!i || streams[order[i - 1]].device != device)
            add_row(sheet, schedule, device, TL_NONE, (queue){TL_MISSING, TL_MISSING});
        add_row(sheet, schedule, device, order[i], measure_queue(schedule, order[i]));
    }
    free(order);
    return sheet;
}

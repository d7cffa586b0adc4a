#include "path/activity.h"

#include "path/schedule.h"

/* Many streams share the rows among them. */
enum { MOST_BINS = 400, MOST_ROWS = 20000, CLASSES = TL_CLASS_COPY + 1 };

typedef struct {
    tl_stream_label label;
    int64_t start_ns, width_ns;
    double busy[CLASSES];
} bin_row;

/* clang-format off */
static const tl_field fields[] = {
    {TL_INCLUDE(tl_stream_fields)},
    {"start_us", TL_VALUE, TL_MEMBER(bin_row, start_ns), TL_IS_START, TL_US, "the bin's start, from the first GPU event"},
    {"width_us", TL_VALUE, TL_MEMBER(bin_row, width_ns), TL_IS_TIME, TL_US, "the bin's length"},
    {"compute", TL_VALUE, TL_MEMBER(bin_row, busy[TL_CLASS_COMPUTE]), TL_IS_COMPUTE, TL_FRACTION, "the part of the bin in which the stream computes"},
    {"comm", TL_VALUE, TL_MEMBER(bin_row, busy[TL_CLASS_COMM]), TL_IS_COMM, TL_FRACTION, "the part in which it communicates"},
    {"memcpy", TL_VALUE, TL_MEMBER(bin_row, busy[TL_CLASS_COPY]), TL_IS_COPY, TL_FRACTION, "the part in which it copies"},
    {0},
};
/* clang-format on */

const tl_sheet_def tl_activity_def = {"activity", "How busy each stream is over time.", fields};

typedef struct {
    int64_t origin_ns, span_ns, width_ns;
    size_t count;
    int64_t busy_ns[MOST_BINS][CLASSES];
} bins;

static void fill(bins *time, const tl_trace *trace, tl_span events) {
    memset(time->busy_ns, 0, time->count * sizeof *time->busy_ns);
    int64_t now_ns = 0;
    TL_EACH(event, events) {
        const tl_node *node = tl_node_at(trace, *event);
        int64_t end_ns = node->start_ns - time->origin_ns + node->dur_ns;
        for (now_ns = TL_MAX(now_ns, node->start_ns - time->origin_ns); now_ns < end_ns;) {
            int64_t part_ns = TL_MIN(end_ns - now_ns, time->width_ns - now_ns % time->width_ns);
            time->busy_ns[now_ns / time->width_ns][node->gpu_class] += part_ns;
            now_ns += part_ns;
        }
    }
}

static void add_rows(tl_sheet *sheet, const bins *time, const tl_schedule *schedule,
                     uint32_t stream) {
    for (size_t bin = 0; bin < time->count; bin++) {
        const int64_t *busy_ns = time->busy_ns[bin];
        if (!busy_ns[TL_CLASS_COMPUTE] && !busy_ns[TL_CLASS_COMM] && !busy_ns[TL_CLASS_COPY])
            continue;
        int64_t start_ns = (int64_t)bin * time->width_ns;
        bin_row row = {
            tl_label_stream(schedule, schedule->account->streams.items[stream].gpu, stream),
            start_ns, TL_MIN(time->width_ns, time->span_ns - start_ns)};
        for (size_t i = 0; i < CLASSES; i++)
            row.busy[i] = (double)busy_ns[i] / (double)row.width_ns;
        tl_add_row(sheet, fields, &row);
    }
}

tl_sheet *tl_activity_sheet(const tl_account *account) {
    const tl_trace *trace = account->trace;
    tl_sheet *sheet = tl_empty_sheet(&tl_activity_def);
    if (!trace->gpu.count)
        return sheet;
    tl_schedule schedule;
    tl_schedule_open(&schedule, account);
    tl_interval span = {INT64_MAX, INT64_MIN};
    TL_EACH(event, trace->gpu) {
        span.start_ns = TL_MIN(span.start_ns, tl_node_interval(trace, *event).start_ns);
        span.end_ns = TL_MAX(span.end_ns, tl_node_end_ns(trace, *event));
    }
    bins time = {span.start_ns, span.end_ns - span.start_ns,
                 .count = TL_MIN(MOST_BINS, MOST_ROWS / account->streams.count + 1)};
    time.width_ns = (time.span_ns - 1) / (int64_t)time.count + 1;
    uint32_t *order = tl_streams_in_order(&schedule);
    for (size_t i = 0; i < account->streams.count; i++) {
        fill(&time, trace, tl_schedule_list(&schedule, TL_PER_STREAM, order[i], TL_AT_START));
        add_rows(sheet, &time, &schedule, order[i]);
    }
    free(order);
    tl_schedule_close(&schedule);
    return sheet;
}

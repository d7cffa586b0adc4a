#include "path/activity.h"

#include "path/schedule.h"

/* Many streams share the rows among them. */
enum { MOST_BINS = 400, MOST_ROWS = 20000, CLASSES = TL_CLASS_MEMCPY + 1 };

static const char *const class_titles[CLASSES] = {"compute", "comm", "memcpy"};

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
        if (!busy_ns[TL_CLASS_COMPUTE] && !busy_ns[TL_CLASS_COMM] && !busy_ns[TL_CLASS_MEMCPY])
            continue;
        int64_t start_ns = (int64_t)bin * time->width_ns;
        int64_t width_ns = TL_MIN(time->width_ns, time->span_ns - start_ns);
        tl_add_stream_row(sheet, schedule, schedule->streams.items[stream].device, stream);
        tl_sheet_put(sheet, "start_us", tl_time_cell(start_ns));
        tl_sheet_put(sheet, "width_us", tl_time_cell(width_ns));
        for (size_t i = 0; i < CLASSES; i++)
            tl_sheet_put(sheet, class_titles[i],
                         tl_number_cell((double)busy_ns[i] / (double)width_ns));
    }
}

tl_sheet *tl_activity_sheet(const tl_trace *trace) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("activity"));
    if (!trace->gpu.count)
        return sheet;
    tl_schedule schedule;
    tl_schedule_open(&schedule, trace);
    tl_interval whole = {INT64_MAX, INT64_MIN};
    TL_EACH(event, trace->gpu) {
        whole.start_ns = TL_MIN(whole.start_ns, tl_node_interval(trace, *event).start_ns);
        whole.end_ns = TL_MAX(whole.end_ns, tl_node_end_ns(trace, *event));
    }
    bins time = {whole.start_ns, whole.end_ns - whole.start_ns,
                 .count = TL_MIN(MOST_BINS, MOST_ROWS / schedule.streams.count + 1)};
    time.width_ns = (time.span_ns - 1) / (int64_t)time.count + 1;
    uint32_t *order = tl_streams_in_order(&schedule);
    for (size_t i = 0; i < schedule.streams.count; i++) {
        fill(&time, trace, tl_schedule_list(&schedule, TL_PER_STREAM, order[i], TL_AT_START));
        add_rows(sheet, &time, &schedule, order[i]);
    }
    free(order);
    tl_schedule_close(&schedule);
    return sheet;
}

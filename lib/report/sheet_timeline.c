/* gpu_timeline: where the time from the first GPU event to the last goes. */
#include "report/sheets.h"

void tl_put_timeline_row(tl_sheet *sheet, const char *type, int64_t time_ns, double share) {
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "type", tl_string_cell(type));
    tl_sheet_put(sheet, "time ms", tl_number_cell((double)time_ns / 1e6));
    tl_sheet_put(sheet, "percent", tl_number_cell(100 * share));
}

void tl_put_timeline_rows(tl_sheet *sheet, tl_gpu_times times, bool micro_idle) {
    const struct {
        const char *type;
        int64_t time_ns;
        bool shown;
    } rows[] = {
        {"computation_time", times.compute_ns, true},
        {"exposed_comm_time", times.exposed_comm_ns, true},
        {"exposed_memcpy_time", times.exposed_memcpy_ns, true},
        {"busy_time", times.busy_ns, true},
        {"idle_time", times.idle_ns, !micro_idle},
        {"micro_idle_time", times.short_idle_ns, micro_idle},
        {"macro_idle_time", times.idle_ns - times.short_idle_ns, micro_idle},
        {"total_time", times.total_ns, true},
        {"total_comm_time", times.comm_ns, true},
        {"total_memcpy_time", times.memcpy_ns, true},
    };
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++)
        if (rows[i].shown)
            tl_put_timeline_row(sheet, rows[i].type, rows[i].time_ns,
                                tl_ratio((double)rows[i].time_ns, (double)times.total_ns));
}

static void put_block(const tl_report *report, tl_sheet *sheet, tl_span events) {
    int64_t threshold_ns = report->settings->micro_idle_ns;
    tl_put_timeline_rows(sheet, tl_gpu_times_of(report->trace, events, threshold_ns),
                         threshold_ns != TL_MISSING);
}

static tl_indices block_events(const tl_trace *trace, tl_span all, bool recomputed) {
    tl_indices events = {0};
    TL_EACH(event, all)
        if (!!(tl_node_at(trace, *event)->flags & TL_NODE_RECOMPUTE) == recomputed)
            TL_PUSH(events, *event);
    return events;
}

int64_t tl_report_total_ns(tl_report *report) {
    tl_span all = tl_report_timeline_events(report);
    tl_indices first =
        report->settings->recompute ? block_events(report->trace, all, false) : (tl_indices){0};
    int64_t total_ns =
        tl_gpu_times_of(report->trace, first.count ? (tl_span){first.items, first.count} : all, 0)
            .total_ns;
    TL_RELEASE(first);
    return total_ns;
}

static void put_recompute_block(const tl_report *report, tl_sheet *sheet, tl_span all,
                                bool recomputed) {
    tl_indices events = block_events(report->trace, all, recomputed);
    size_t row = sheet->row_count;
    if (events.count)
        put_block(report, sheet, (tl_span){events.items, events.count});
    for (; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, tl_sheet_column_for(sheet, TL_TEXT("is_recompute")),
                     tl_flag_cell(recomputed));
    TL_RELEASE(events);
}

void tl_report_add_timeline(tl_report *report) {
    if (!tl_report_wants(report, "gpu_timeline"))
        return;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("gpu_timeline"));
    tl_span events = tl_report_timeline_events(report);
    if (report->settings->recompute && events.count) {
        put_recompute_block(report, sheet, events, false);
        put_recompute_block(report, sheet, events, true);
    } else {
        put_block(report, sheet, events);
    }
    tl_report_add(report, sheet);
}

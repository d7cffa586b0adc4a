/* gpu_timeline: where the time from the first GPU event to the last goes. */
#include "report/sheets.h"

/* clang-format off */
const tl_field tl_time_part_fields[] = {
    {"type",    TL_KEY,   {0}, TL_IS_NAME,     0,          "a part of the time, or a total"},
    {"time ms", TL_VALUE, {0}, TL_IS_GPU_TIME, TL_MS,      "its length"},
    {"percent", TL_VALUE, {0}, TL_IS_SHARE,    TL_PERCENT, "of total_time"},
    {0},
};
/* clang-format on */

void tl_put_timeline_row(tl_sheet *sheet, const char *type, int64_t time_ns, double share) {
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "type", tl_string_cell(type));
    tl_sheet_put(sheet, "time ms", tl_number_cell((double)time_ns / 1e6));
    tl_sheet_put(sheet, "percent", tl_number_cell(100 * share));
}

/* Where the gaps say nothing, as in a selection, the whole is the busy time. */
static void put_rows(tl_sheet *sheet, tl_timeline timeline, bool has_idle, bool splits_idle) {
    tl_budget budget = timeline.budget;
    const struct {
        const char *type;
        int64_t time_ns;
        bool shown;
    } rows[] = {
        {"computation_time", budget.compute_ns, true},
        {"exposed_comm_time", budget.exposed_comm_ns, true},
        {"exposed_memcpy_time", budget.exposed_copy_ns, true},
        {"busy_time", budget.busy_ns, true},
        {"idle_time", budget.idle_ns, has_idle && !splits_idle},
        {"micro_idle_time", timeline.short_idle_ns, has_idle && splits_idle},
        {"macro_idle_time", budget.idle_ns - timeline.short_idle_ns, has_idle && splits_idle},
        {"total_time", budget.total_ns, has_idle},
        {"total_comm_time", budget.comm_ns, true},
        {"total_memcpy_time", budget.copy_ns, true},
    };
    double whole_ns = (double)(has_idle ? budget.total_ns : budget.busy_ns);
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++)
        if (rows[i].shown)
            tl_put_timeline_row(sheet, rows[i].type, rows[i].time_ns,
                                tl_ratio((double)rows[i].time_ns, whole_ns));
}

void tl_put_timeline_rows(tl_sheet *sheet, tl_budget budget) {
    put_rows(sheet, (tl_timeline){budget}, true, false);
}

static tl_timeline timeline_of(const tl_report *report, tl_work_choice work) {
    const tl_report_settings *settings = report->settings;
    return tl_timeline_of(
        report->account, (tl_timeline_settings){settings->unlinked, work, settings->micro_idle_ns});
}

int64_t tl_report_total_ns(const tl_report *report) {
    tl_timeline first =
        report->settings->recompute ? timeline_of(report, TL_WORK_DONE_ONCE) : (tl_timeline){0};
    return (first.gpu_count ? first : timeline_of(report, TL_ALL_WORK)).budget.total_ns;
}

static void put_block(tl_sheet *sheet, const tl_report *report, tl_work_choice work) {
    tl_timeline timeline = timeline_of(report, work);
    size_t row = sheet->row_count;
    if (timeline.gpu_count || work == TL_ALL_WORK)
        put_rows(sheet, timeline, report->account->has_idle,
                 report->settings->micro_idle_ns != TL_MISSING);
    for (; row < sheet->row_count && work != TL_ALL_WORK; row++)
        tl_sheet_set(sheet, row, tl_sheet_column_for(sheet, TL_TEXT("is_recompute")),
                     tl_flag_cell(work == TL_WORK_RECOMPUTED));
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    const tl_report *report = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    if (report->settings->recompute && report->trace->gpu.count) {
        put_block(sheet, report, TL_WORK_DONE_ONCE);
        put_block(sheet, report, TL_WORK_RECOMPUTED);
    } else {
        put_block(sheet, report, TL_ALL_WORK);
    }
    return sheet;
}

const tl_sheet_def tl_timeline_sheet = {
    "gpu_timeline",
    "Where the time from the first linked GPU event to the last goes, as a mean over the GPUs.",
    tl_time_part_fields, make};

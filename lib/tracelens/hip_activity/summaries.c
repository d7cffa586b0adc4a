/* kernel_summary, hip_summary and xla_top: activities by name, pooled over GPUs and threads. */
#include "tracelens/hip_activity/activity.h"

#define SHARE "Time %"
#define TOTAL "Total Time (ns)"
#define TOP_TOTAL "Total time (ms)"

enum { NAME, TIME, ONE, GRID, BLOCK, GRID_TEXT, BLOCK_TEXT, FIRST_TAG };
enum { VECTOR = FIRST_TAG, ACCUMULATION, SCALAR, SHARED, SCRATCH, STREAM, OPERATION };

static const char *const tag_of_field[] = {
    [VECTOR] = "registers per thread", [ACCUMULATION] = "agprs", [SCALAR] = "sgprs",
    [SHARED] = "shared memory",        [SCRATCH] = "scratch",    [STREAM] = "stream",
    [OPERATION] = "operation",
};

/* The first columns, and the share, get their final cells in spell_row(). */
static const tl_column summary_columns[] = {
    {"Time", TL_SUM, TIME},
    {"Total Time", TL_SUM, TIME},
    {"Instances", TL_COUNT},
    {"Avg", TL_MEAN, TIME},
    {"Med", TL_MEDIAN, TIME},
    {"Min", TL_LEAST, TIME},
    {"Max", TL_GREATEST, TIME},
    {"StdDev", TL_CUSTOM, TIME},
    {"GridXYZ", TL_FIRST, GRID_TEXT, TL_BY_CONFIGURATION},
    {"BlockXYZ", TL_FIRST, BLOCK_TEXT, TL_BY_CONFIGURATION},
    {"VGPR", TL_KEY, VECTOR, TL_BY_CONFIGURATION},
    {"AccumVGPR", TL_KEY, ACCUMULATION, TL_BY_CONFIGURATION},
    {"SGPR", TL_KEY, SCALAR, TL_BY_CONFIGURATION},
    {"LDS", TL_KEY, SHARED, TL_BY_CONFIGURATION},
    {"Scratch", TL_KEY, SCRATCH, TL_BY_CONFIGURATION},
    {"Stream", TL_KEY, STREAM, TL_BY_STREAM},
    {"Op", TL_KEY, OPERATION, TL_BY_OPERATION},
    {"Name", TL_KEY, NAME},
    {SHARE, TL_SUM, TIME},
    {TOTAL, TL_SUM, TIME},
    {"Avg (ns)", TL_MEAN, TIME},
    {"Med (ns)", TL_MEDIAN, TIME},
    {"Min (ns)", TL_LEAST, TIME},
    {"Max (ns)", TL_GREATEST, TIME},
    {"StdDev (ns)", TL_CUSTOM, TIME},
    {"GridX", TL_KEY, GRID, TL_BY_CONFIGURATION},
    {"GridY", TL_FIRST, ONE, TL_BY_CONFIGURATION},
    {"GridZ", TL_FIRST, ONE, TL_BY_CONFIGURATION},
    {"BlockX", TL_KEY, BLOCK, TL_BY_CONFIGURATION},
    {"BlockY", TL_FIRST, ONE, TL_BY_CONFIGURATION},
    {"BlockZ", TL_FIRST, ONE, TL_BY_CONFIGURATION},
    {0},
};

static const char *const spelled_times[] = {"Total Time", "Avg", "Med", "Min", "Max", "StdDev"};

static const tl_column top_columns[] = {
    {"Kernel", TL_KEY, NAME},
    {TOP_TOTAL, TL_SUM, TIME, .divisor = 1e6},
    {"Count", TL_COUNT},
    {"Fraction of XLA", TL_SUM, TIME},
    {0},
};

typedef struct {
    const tl_report *report;
    const tl_activities *all;
    tl_buffer text;
} activity_reader;

/* Native traces have only the product of the three axes. */
static int64_t size_of(const tl_trace *trace, uint32_t node, bool of_grid) {
    int64_t axes[3];
    int64_t size;
    (of_grid ? tl_kernel_work_items : tl_kernel_block)(trace, node, axes);
    bool too_large = __builtin_mul_overflow(axes[0], axes[1], &size) ||
                     __builtin_mul_overflow(size, axes[2], &size);
    return too_large ? INT64_MAX : size;
}

static tl_cell of_activity(void *context, uint32_t item, int field) {
    activity_reader *reader = context;
    const tl_trace *trace = reader->report->trace;
    const tl_activity *activity = &reader->all->items[item];
    switch (field) {
    case NAME: return tl_text_cell(tl_report_label(reader->report, activity->name));
    case TIME: return tl_integer_cell(tl_node_at(trace, activity->node)->dur_ns);
    case ONE: return tl_integer_cell(1);
    case GRID:
    case BLOCK: return tl_integer_cell(size_of(trace, activity->node, field == GRID));
    case GRID_TEXT:
    case BLOCK_TEXT:
        reader->text.size = 0;
        tl_put_format(&reader->text, "%7lld %4d %4d",
                      (long long)size_of(trace, activity->node, field == GRID_TEXT), 1, 1);
        return tl_text_cell(tl_buffer_text(&reader->text));
    default: return tl_integer_cell(tl_node_integer(trace, activity->node, tag_of_field[field], 0));
    }
}

static tl_cell deviation(void *context, const uint32_t *items, size_t count, int field) {
    return tl_population_deviation(&(tl_fields){context, of_activity}, items, count, field);
}

static void set_text(tl_sheet *sheet, size_t row, uint32_t column, tl_buffer *text) {
    tl_sheet_set(sheet, row, column, tl_text_cell(tl_buffer_text(text)));
    text->size = 0;
}

/* The μ here is the Greek letter, where the titles of other sheets have the micro sign. */
static void spell_row(tl_sheet *sheet, size_t row, int64_t baseline_ns, tl_buffer *text) {
    uint32_t share = tl_sheet_find(sheet, SHARE);
    double percent = 100 * tl_ratio_or_zero(tl_cell_number(tl_sheet_get(sheet, row, share)),
                                            (double)baseline_ns);
    tl_sheet_set(sheet, row, share, tl_number_cell(percent));
    text->size = 0;
    tl_put_format(text, "%.1f%%", percent);
    set_text(sheet, row, tl_sheet_find(sheet, "Time"), text);
    for (size_t i = 0; i < TL_COUNT_OF(spelled_times); i++) {
        uint32_t column = tl_sheet_find(sheet, spelled_times[i]);
        double time_ns = tl_cell_number(tl_sheet_get(sheet, row, column));
        if (time_ns >= 1e6)
            tl_put_format(text, "%.3f ms", time_ns / 1e6);
        else if (time_ns >= 1e3)
            tl_put_format(text, "%.3f μs", time_ns / 1e3);
        else
            tl_put_format(text, "%d ns", (int)time_ns);
        set_text(sheet, row, column, text);
    }
}

tl_sheet *tl_activity_summary(const tl_report *report, const char *name, const tl_activities *all,
                              const tl_indices *chosen, unsigned grouping, int64_t baseline_ns) {
    if (!chosen->count)
        return tl_sheet_new(tl_text_of(name));
    activity_reader reader = {report, all};
    tl_sheet *sheet =
        tl_summarize(name, summary_columns, &(tl_fields){&reader, of_activity, deviation, grouping},
                     chosen->items, chosen->count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{TOTAL, true}, {0}});
    for (size_t row = 0; row < sheet->row_count; row++)
        spell_row(sheet, row, baseline_ns, &reader.text);
    tl_buffer_free(&reader.text);
    return sheet;
}

tl_sheet *tl_activity_top(const tl_report *report, const tl_activities *all,
                          const tl_indices *chosen) {
    if (!chosen->count)
        return tl_sheet_new(TL_TEXT("xla_top"));
    activity_reader reader = {report, all};
    tl_sheet *sheet = tl_summarize("xla_top", top_columns, &(tl_fields){&reader, of_activity},
                                   chosen->items, chosen->count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{TOP_TOTAL, true}, {0}});
    uint32_t fraction = (uint32_t)sheet->columns.count - 1;
    double sum_ns = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        sum_ns += tl_cell_number(tl_sheet_get(sheet, row, fraction));
    for (size_t row = 0; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, fraction,
                     tl_number_cell(tl_ratio_or_zero(
                         tl_cell_number(tl_sheet_get(sheet, row, fraction)), sum_ns)));
    return sheet;
}

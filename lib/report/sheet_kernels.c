/* The sheets of kernels, linked or not, under the ops that they run for. */
#include "report/sheets.h"
#include "table/literal.h"
#include "tree/names.h"

#define DURATION "Kernel duration (µs)"
#define SHORT "Short Kernel duration (µs)"

enum { PARENT_CATEGORY, PARENT_OP, PARENT, DIMS, STRIDES, VALUES, NAME, STREAM, DUR };
enum { IF_PARENT_OPS = 1 << 0, IF_OPS = 1 << 1 };

static const tl_column summary_columns[] = {
    {"Parent op category", TL_KEY, PARENT_CATEGORY},
    {"Parent cpu_op", TL_KEY, PARENT, IF_PARENT_OPS},
    {"Kernel name", TL_KEY, NAME},
    {"Kernel stream", TL_KEY, STREAM},
    {DURATION "_sum", TL_SUM, DUR},
    {DURATION "_count", TL_COUNT},
    {DURATION "_mean", TL_MEAN, DUR},
    {DURATION "_min", TL_LEAST, DUR},
    {DURATION "_max", TL_GREATEST, DUR},
    {0},
};

static const tl_column short_columns[] = {
    {"Parent cpu_op", TL_KEY, PARENT_OP, IF_OPS},
    {"Input dims", TL_KEY, DIMS, IF_OPS},
    {"Input strides", TL_KEY, STRIDES, IF_OPS},
    {"Concrete Inputs", TL_KEY, VALUES, IF_OPS},
    {"Kernel name", TL_KEY, NAME},
    {SHORT " sum", TL_SUM, DUR},
    {"Short Kernel count", TL_COUNT},
    {SHORT " mean", TL_MEAN, DUR},
    {0},
};

typedef struct {
    tl_report *report;
    tl_buffer text;
} kernel_reader;

static tl_cell tag_cell(kernel_reader *reader, uint32_t node, const char *key) {
    tl_text json =
        node == TL_NONE ? TL_ABSENT : tl_tag_find(tl_node_tags(reader->report->trace, node), key);
    return tl_cell_from_json(json, TL_AS_TUPLES, &reader->text);
}

static tl_cell name_cell(const tl_trace *trace, uint32_t node) {
    return node == TL_NONE ? TL_EMPTY : tl_text_cell(tl_node_name(trace, node));
}

static tl_cell parent_category(tl_report *report, uint32_t op, uint32_t call) {
    if (op != TL_NONE)
        return tl_text_cell(tl_report_label(report, tl_report_category(report, op)));
    if (call == TL_NONE)
        return TL_EMPTY;
    tl_text name = tl_node_name(report->trace, call);
    return tl_string_cell(
        tl_text_has_any_case(name, "cudagraph") || tl_is_graph_launch(name) ? "graph" : "runtime");
}

static tl_cell of_kernel(void *context, uint32_t kernel, int field) {
    kernel_reader *reader = context;
    const tl_trace *trace = reader->report->trace;
    uint32_t op = tl_report_nearest_op(reader->report, kernel);
    uint32_t call = tl_node_at(trace, kernel)->parent;
    switch (field) {
    case PARENT_CATEGORY: return parent_category(reader->report, op, call);
    case PARENT_OP: return name_cell(trace, op);
    case PARENT: return name_cell(trace, op == TL_NONE ? call : op);
    case DIMS: return tag_cell(reader, op, "dims");
    case STRIDES: return tag_cell(reader, op, "strides");
    case VALUES: return tag_cell(reader, op, "values");
    case NAME: return name_cell(trace, kernel);
    case STREAM: return tag_cell(reader, kernel, "stream");
    default: return tl_time_cell(tl_node_at(trace, kernel)->dur_ns);
    }
}

/* The kernels shorter than a limit, by uid. */
static tl_indices kernels_below(const tl_trace *trace, int64_t limit_ns) {
    tl_indices kernels = {0};
    TL_EACH(event, trace->gpu)
        if (tl_node_at(trace, *event)->kind == TL_KIND_KERNEL &&
            tl_node_at(trace, *event)->dur_ns < limit_ns)
            TL_PUSH(kernels, *event);
    tl_sort(kernels.items, kernels.count, tl_by_uid, trace);
    return kernels;
}

static tl_sheet *summarize(tl_report *report, const char *name, const tl_column *columns,
                           const tl_indices *kernels) {
    kernel_reader reader = {report};
    tl_fields fields = {&reader, of_kernel, .features = tl_report_has_ops(report) ? IF_OPS : 0};
    TL_EACH(kernel, *kernels)
        fields.features |= tl_report_nearest_op(report, *kernel) == TL_NONE ? 0 : IF_PARENT_OPS;
    tl_sheet *sheet = tl_summarize(name, columns, &fields, kernels->items, kernels->count);
    tl_buffer_free(&reader.text);
    return sheet;
}

void tl_add_percent_column(tl_sheet *sheet, const char *title, const char *of, int64_t whole_ns) {
    uint32_t part = tl_sheet_find(sheet, of);
    uint32_t percent = tl_sheet_column_for(sheet, tl_text_of(title));
    for (size_t row = 0; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, percent,
                     tl_number_cell(100 * tl_ratio((double)tl_sheet_get(sheet, row, part).integer,
                                                   (double)whole_ns)));
}

static tl_sheet *kernel_summary(tl_report *report) {
    tl_indices kernels = kernels_below(report->trace, INT64_MAX);
    int64_t sum_ns = 0;
    TL_EACH(kernel, kernels)
        sum_ns = tl_add(sum_ns, tl_node_at(report->trace, *kernel)->dur_ns);
    tl_sheet *sheet = summarize(report, "kernel_summary", summary_columns, &kernels);
    tl_sheet_sort(sheet, (tl_sort_key[]){{DURATION "_sum", true}, {0}});
    tl_add_percent_column(sheet, "Percent of kernels time (%)", DURATION "_sum", sum_ns);
    tl_add_percent_column(sheet, "Percent of total time (%)", DURATION "_sum",
                          tl_report_total_ns(report));
    TL_RELEASE(kernels);
    return sheet;
}

static tl_sheet *short_kernels_summary(tl_report *report) {
    tl_indices kernels = kernels_below(report->trace, report->settings->short_kernel_ns);
    tl_sheet *sheet = summarize(report, "short_kernels_summary", short_columns, &kernels);
    tl_sheet_sort(sheet, (tl_sort_key[]){{SHORT " sum", true}, {"Short Kernel count", true}, {0}});
    tl_add_percent_column(sheet, SHORT " percent of total time", SHORT " sum",
                          tl_report_total_ns(report));
    tl_sheet_keep_first(sheet, report->settings->top_short_kernels);
    TL_RELEASE(kernels);
    return sheet;
}

void tl_put_histogram_rows(tl_sheet *sheet, const tl_doubles *durations_us, size_t bins) {
    uint32_t start = tl_sheet_column_for(sheet, TL_TEXT("bin_start"));
    uint32_t end = tl_sheet_column_for(sheet, TL_TEXT("bin_end"));
    uint32_t count = tl_sheet_column_for(sheet, TL_TEXT("count"));
    if (!durations_us->count)
        return;
    tl_statistics range = tl_describe(durations_us->items, durations_us->count);
    double widening = range.min == range.max ? 0.5 : 0;
    double low = range.min - widening;
    double high = range.max + widening;
    double width = (high - low) / (double)bins;
    int64_t *counts = TL_NEW(int64_t, bins);
    TL_EACH(value, *durations_us) {
        /* The quotient can be a bin off, so the edges themselves decide. */
        size_t bin = width > 0 ? TL_MIN((size_t)((*value - low) / width), bins - 1) : 0;
        bin -= bin > 0 && *value < low + (double)bin * width;
        bin += bin + 1 < bins && *value >= low + (double)(bin + 1) * width;
        counts[bin]++;
    }
    for (size_t bin = 0; bin < bins; bin++) {
        size_t row = tl_sheet_add_row(sheet);
        tl_sheet_set(sheet, row, start, tl_number_cell(low + (double)bin * width));
        tl_sheet_set(sheet, row, end,
                     tl_number_cell(bin + 1 < bins ? low + (double)(bin + 1) * width : high));
        tl_sheet_set(sheet, row, count, tl_integer_cell(counts[bin]));
    }
    free(counts);
}

static tl_sheet *short_kernel_histogram(const tl_report *report) {
    tl_indices kernels = kernels_below(report->trace, report->settings->short_kernel_ns);
    tl_doubles durations_us = {0};
    TL_EACH(kernel, kernels)
        TL_PUSH(durations_us, tl_microseconds(tl_node_at(report->trace, *kernel)->dur_ns));
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("short_kernel_histogram"));
    tl_put_histogram_rows(sheet, &durations_us, (size_t)report->settings->histogram_bins);
    TL_RELEASE(durations_us);
    TL_RELEASE(kernels);
    return sheet;
}

void tl_report_add_kernel_sheets(tl_report *report) {
    const tl_report_settings *settings = report->settings;
    /* Without ops, this is the only sheet that says what the GPU ran. */
    bool summary =
        settings->kernel_summary || (!tl_report_has_ops(report) && settings->op_set == TL_OPS_ALL);
    bool study = settings->short_kernels && report->trace->gpu.count;
    if (tl_report_wants(report, "kernel_summary") && summary)
        tl_report_add(report, kernel_summary(report));
    if (tl_report_wants(report, "short_kernel_histogram") && study)
        tl_report_add_even_if_empty(report, short_kernel_histogram(report));
    if (tl_report_wants(report, "short_kernels_summary") && study)
        tl_report_add_even_if_empty(report, short_kernels_summary(report));
}

#include "compare/figures.h"

#define DIRECT_MS "total_direct_kernel_time_ms"

/* Where to find parts. The first row of a table that the report has is used. */
typedef struct {
    const char *sheet, *name, *category, *time;
    double unit_ns;
    const char *count;
} part_source;

static const part_source category_sources[] = {
    {"ops_summary_by_category", "op category", "", DIRECT_MS, 1e6, "Count"},
    {"kernel_launchers_summary_by_category", "op category", "", DIRECT_MS, 1e6, "Count"},
    {"kernel_summary_by_category", "op category", "", DIRECT_MS, 1e6, "Count"},
    {"category_summary", "Category", "", "Total runtime (ms)", 1e6, "Total count"},
    {0},
};

static const part_source op_sources[] = {
    {"ops_summary", "name", "Categories", DIRECT_MS, 1e6, "Count"},
    {"kernel_launchers_summary", "name", "Categories", DIRECT_MS, 1e6, "Count"},
    {"ops_unique_args", "name", "op category", "total_direct_kernel_time_sum", 1e3,
     "operation_count"},
    {"kernel_summary", "name", "Category", "Total Kernel Time (ms)", 1e6, "Count"},
    {"kernel_summary", "Kernel name", "Parent op category", "Kernel duration (µs)_sum", 1e3,
     "Kernel duration (µs)_count"},
    {"kernel_summary", "Name", "", "Total Time (ns)", 1, "Instances"},
    {0},
};

typedef struct {
    const tl_saved_report *report;
    double gpu_count;
    tl_error *error;
} reading;

static double number_under(const reading *in, const tl_sheet *sheet, size_t row,
                           const char *title) {
    return tl_cell_number(
        tl_saved_number(in->report, sheet, row, tl_sheet_find(sheet, title), in->error));
}

/* A missing time would count as a saving, and so let a regression through the gate. */
static double time_under(const reading *in, const tl_sheet *sheet, size_t row, const char *title) {
    double time = number_under(in, sheet, row, title);
    if (!(time >= 0))
        tl_fail(in->error,
                "%s:sheet %.*s, row %zu: there is no time under \"%s\"; make the report again",
                in->report->file, TL_BRIEF(sheet->name), row + 2, title);
    return time;
}

static tl_text text_under(const tl_sheet *sheet, size_t row, const char *title) {
    return tl_text_trim(tl_cell_text(tl_cell_under(sheet, row, title)));
}

static int64_t whole(double value) {
    return llrint(fmin(fmax(value, 0), (double)INT64_MAX / 4));
}

/* The first of a list such as ['GEMM', 'other']; any other text as it is. */
static tl_text first_category(tl_text text) {
    if (tl_text_starts(text, "['")) {
        tl_text rest = tl_text_after(text, strlen("['"));
        tl_text_split(&rest, '\'', &text);
    }
    return text.size ? text : TL_TEXT("other");
}

/* Rows that count nothing are subtotals, "Avg" is not a GPU, and people add a "Total". */
static bool is_subtotal(const reading *in, const tl_sheet *sheet, size_t row,
                        const part_source *source) {
    tl_text name = text_under(sheet, row, source->name);
    return tl_text_is(text_under(sheet, row, "GPU ID"), "Avg") || tl_text_is(name, "Total") ||
           number_under(in, sheet, row, source->count) == 0;
}

static void read_parts(const reading *in, const part_source *source, tl_parts *parts) {
    const tl_sheet *sheet = NULL;
    for (; source->sheet; source++) {
        sheet = tl_book_find(&in->report->book, source->sheet);
        if (sheet && tl_sheet_find(sheet, source->name) != TL_NONE &&
            tl_sheet_find(sheet, source->time) != TL_NONE)
            break;
    }
    for (size_t row = 0; source->sheet && row < sheet->row_count; row++) {
        if (is_subtotal(in, sheet, row, source))
            continue;
        double time_ns = time_under(in, sheet, row, source->time) * source->unit_ns;
        tl_text category = text_under(sheet, row, source->category);
        tl_parts_add(parts, (tl_part){text_under(sheet, row, source->name),
                                      *source->category ? first_category(category) : TL_ABSENT,
                                      whole(time_ns / in->gpu_count),
                                      whole(number_under(in, sheet, row, source->count))});
    }
}

typedef struct {
    double sum_ns, most_ns, count;
} timeline_rows;

static timeline_rows rows_of_type(const reading *in, const tl_sheet *timeline, const char *type) {
    timeline_rows rows = {0};
    for (size_t row = 0; timeline && row < timeline->row_count; row++) {
        if (tl_text_is(text_under(timeline, row, "type"), type)) {
            double time_ns = time_under(in, timeline, row, "time ms") * 1e6;
            rows =
                (timeline_rows){rows.sum_ns + time_ns, fmax(rows.most_ns, time_ns), rows.count + 1};
        }
    }
    return rows;
}

/* The blocks of recomputed and other events cover one span; those of GPUs each have their own. */
static void read_total(reading *in, const tl_sheet *timeline, tl_report_figures *figures) {
    timeline_rows total = rows_of_type(in, timeline, "total_time");
    timeline_rows busy = rows_of_type(in, timeline, "busy_time");
    figures->has_total = total.count > 0 && busy.count > 0;
    if (!figures->has_total)
        return;
    bool one_span = tl_sheet_find(timeline, "is_recompute") != TL_NONE;
    in->gpu_count = one_span ? 1 : total.count;
    tl_run_totals *totals = &figures->totals;
    totals->total_ns = whole(one_span ? total.most_ns : total.sum_ns / in->gpu_count);
    totals->idle_ns = TL_MAX(totals->total_ns - whole(busy.sum_ns / in->gpu_count), 0);
}

/* No GPU runs a thousand kernels at once, so a sum that large has the wrong unit. */
static bool rescale(tl_run_totals *totals, double kernel_ns) {
    enum { FACTOR = 1000 };
    double sum_ns = 0;
    TL_EACH(category, totals->categories)
        sum_ns += (double)category->time_ns;
    if (kernel_ns <= 0 || sum_ns < (FACTOR - 1) * kernel_ns)
        return false;
    TL_EACH(category, totals->categories)
        category->time_ns /= FACTOR;
    TL_EACH(op, totals->ops)
        op->time_ns /= FACTOR;
    return true;
}

bool tl_read_figures(tl_report_figures *figures, const tl_saved_report *report, tl_error *error) {
    reading in = {report, 1, error};
    const tl_sheet *timeline = tl_book_find(&report->book, "gpu_timeline");
    tl_run_totals *totals = &figures->totals;
    totals->label = report->tag;
    read_total(&in, timeline, figures);
    read_parts(&in, category_sources, &totals->categories);
    read_parts(&in, op_sources, &totals->ops);
    if (!totals->categories.count)
        TL_EACH(op, totals->ops)
            tl_parts_add(&totals->categories, (tl_part){first_category(op->category), TL_ABSENT,
                                                        op->time_ns, op->count});
    figures->rescaled = rescale(totals, rows_of_type(&in, timeline, "kernel").sum_ns);
    /* Only the launcher sheets of a PyTorch report leave collectives out. */
    if (tl_book_find(&report->book, "ops_summary") &&
        rows_of_type(&in, timeline, "total_comm_time").sum_ns > 0) {
        double exposed_ns = rows_of_type(&in, timeline, "exposed_comm_time").sum_ns;
        tl_parts_add(&totals->categories, (tl_part){.name = TL_TEXT(TL_EXPOSED_COMM),
                                                    .time_ns = whole(exposed_ns / in.gpu_count)});
    }
    return !error->failed;
}

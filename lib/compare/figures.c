#include "compare/figures.h"

#include "render/overview.h"

typedef struct {
    const tl_saved_report *report;
    double gpu_count;
    tl_error *error;
} reading;

static double number_in(const reading *in, const tl_sheet *sheet, size_t row, uint32_t column) {
    return tl_cell_number(tl_saved_number(in->report, sheet, row, column, in->error));
}

/* A missing time would count as a saving, and so let a regression through the gate. */
static double time_ns_in(const reading *in, const tl_sheet *sheet, size_t row, uint32_t column) {
    tl_sheet_column times =
        column == TL_NONE ? (tl_sheet_column){TL_TEXT("time ms")} : sheet->columns.items[column];
    double time_ns = number_in(in, sheet, row, column) * tl_unit_factor(times.meaning.unit, TL_NS);
    if (!(time_ns >= 0))
        tl_fail(in->error,
                "%s:sheet %.*s, row %zu: there is no time under \"%.*s\"; make the report again",
                in->report->file, TL_BRIEF(sheet->name), row + 2, TL_BRIEF(times.title));
    return time_ns;
}

static tl_text text_in(const tl_sheet *sheet, size_t row, uint32_t column) {
    return tl_text_trim(tl_cell_text(tl_sheet_get(sheet, row, column)));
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
static bool is_subtotal(const reading *in, const tl_totals *from, size_t row) {
    const tl_sheet *sheet = from->sheet;
    return tl_text_is(text_in(sheet, row, TL_COLUMN(sheet, TL_IS_DEVICE)), "Avg") ||
           tl_text_is(text_in(sheet, row, from->name), "Total") ||
           number_in(in, sheet, row, from->count) == 0;
}

/* Reads the first of the sheets that the report has. */
static void read_parts(const reading *in, const char *const *sheets, bool are_ops,
                       tl_parts *parts) {
    tl_totals from = {0};
    for (; *sheets && !from.sheet; sheets++)
        from = tl_totals_of(tl_book_find(&in->report->book, *sheets));
    const tl_sheet *sheet = from.sheet;
    if (!sheet)
        return;
    uint32_t categories = TL_COLUMN(sheet, TL_IS_CATEGORY);
    bool has_category =
        are_ops && (categories != TL_NONE || !tl_text_is(sheet->name, "kernel_summary"));
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (is_subtotal(in, &from, row))
            continue;
        double time_ns = time_ns_in(in, sheet, row, from.time);
        tl_text category = first_category(text_in(sheet, row, categories));
        tl_parts_add(parts,
                     (tl_part){text_in(sheet, row, from.name), has_category ? category : TL_ABSENT,
                               whole(time_ns / in->gpu_count),
                               whole(number_in(in, sheet, row, from.count))});
    }
}

typedef struct {
    double sum_ns, most_ns, count;
} timeline_rows;

static timeline_rows rows_of_type(const reading *in, const tl_sheet *timeline, const char *type) {
    timeline_rows rows = {0};
    for (size_t row = 0; timeline && row < timeline->row_count; row++) {
        if (tl_text_is(text_in(timeline, row, TL_COLUMN(timeline, TL_IS_NAME)), type)) {
            double time_ns = time_ns_in(in, timeline, row, TL_COLUMN(timeline, TL_IS_GPU_TIME));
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
    bool one_span = TL_COLUMN(timeline, TL_IS_RECOMPUTE) != TL_NONE;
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
    read_parts(&in, TL_LIST(TL_CATEGORY_SHEETS), false, &totals->categories);
    read_parts(&in, TL_LIST(TL_OP_SHEETS, "ops_unique_args", "kernel_summary"), true, &totals->ops);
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

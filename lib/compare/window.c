#include "compare/window.h"

#include "account/evidence.h"
#include "render/overview.h"

#define ARGUMENT_SHEETS "ops_unique_args", "kernel_launchers_unique_args"

typedef struct {
    const tl_saved_report *report;
    tl_run_totals *totals;
    tl_kernel_names kernel_names;
    tl_op_names op_names;
    bool has_communication; /* all of it, from gpu_timeline */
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
    return tl_text_is(tl_saved_text(sheet, row, TL_COLUMN(sheet, TL_IS_DEVICE)), "Avg") ||
           tl_text_is(tl_saved_text(sheet, row, from->name), "Total") ||
           number_in(in, sheet, row, from->count) == 0;
}

/* The first of the sheets that the report has. */
static tl_totals first_of(const tl_saved_report *report, const char *const *sheets) {
    tl_totals from = {0};
    for (; *sheets && !from.sheet; sheets++)
        from = tl_totals_of(tl_book_find(&report->book, *sheets));
    uint32_t sums = TL_COLUMN(from.sheet, TL_IS_GPU_TIME, TL_SUM);
    if (sums != TL_NONE && from.sheet->columns.items[from.time].meaning.how > TL_SUM)
        from.time = sums;
    return from;
}

static double sheet_time_ns(tl_totals from) {
    double time_ns = 0;
    for (size_t row = 0; from.sheet && row < from.sheet->row_count; row++)
        time_ns += fmax(tl_sheet_number(from.sheet, row, from.time, TL_NS), 0);
    return time_ns;
}

/* The sheet by arguments may have been cut to its first rows. */
bool tl_lists_kernels(const tl_saved_report *report) {
    tl_totals by_name = first_of(report, TL_LIST(TL_OP_SHEETS));
    tl_totals by_arguments = first_of(report, TL_LIST(ARGUMENT_SHEETS));
    if (TL_COLUMN(by_arguments.sheet, TL_IS_KERNELS) == TL_NONE)
        return !by_name.sheet && !by_arguments.sheet;
    return sheet_time_ns(by_arguments) >= 0.999 * sheet_time_ns(by_name);
}

static tl_work work_of(const reading *in, tl_text op, tl_text kernel) {
    tl_kind kind = tl_text_starts(kernel, "Memcpy")   ? TL_KIND_MEMCPY
                   : tl_text_starts(kernel, "Memset") ? TL_KIND_MEMSET
                                                      : TL_KIND_KERNEL;
    return tl_weigh(tl_own_evidence_of(&in->kernel_names, kind, kernel, TL_ABSENT),
                    tl_work_of_op(&in->op_names, op))
        .work;
}

static void add_op(const reading *in, tl_text name, tl_work kind, double time_ns, double calls) {
    tl_text work = tl_text_of(tl_work_name(kind));
    tl_parts_add(&in->totals->parts[TL_PER_OP], (tl_part){name, work, time_ns, calls, NAN});
    if (kind != TL_WORK_COMMUNICATION || !in->has_communication)
        tl_parts_add(&in->totals->parts[TL_PER_WORK],
                     (tl_part){work, TL_ABSENT, time_ns, calls, NAN});
}

/* What follows the next such text; absent if there is none. */
static tl_text after(tl_text text, const char *mark) {
    const char *at = tl_text_find(text, mark);
    return at ? tl_text_between(at + strlen(mark), tl_text_end(text)) : TL_ABSENT;
}

/* Takes a kernel from a list such as [{'name': 'k', 'total_duration_us': np.float64(1.5)}, ...]. A
 * workbook's cell may end anywhere. */
static bool take_kernel(tl_text *list, tl_text *name, double *time_us) {
    tl_text rest = after(*list, "'name': ");
    if (rest.size < 2)
        return false;
    char quote = rest.data[0];
    rest = tl_text_after(rest, 1);
    tl_text_split(&rest, quote, name);
    rest = after(rest, "'total_duration_us': ");
    rest = tl_text_starts(rest, "np.") ? after(rest, "(") : rest;
    size_t size = 0;
    while (size < rest.size && !strchr(",)}", rest.data[size]))
        size++;
    *list = rest;
    return size < rest.size && tl_parse_double(tl_text_first(rest, size), time_us) && *time_us >= 0;
}

/* Shares a row's time among the kinds of its kernels. False if it lists none. */
static bool add_listed(const reading *in, tl_part row, tl_text list) {
    double times_us[TL_WORK_COUNT] = {0};
    double sum_us = 0;
    tl_text kernel;
    double time_us;
    while (take_kernel(&list, &kernel, &time_us)) {
        times_us[work_of(in, row.name, kernel)] += time_us;
        sum_us += time_us;
    }
    for (tl_work work = 0; work < TL_WORK_COUNT; work++)
        if (times_us[work] > 0)
            add_op(in, row.name, work, row.time_ns * times_us[work] / sum_us, row.calls);
    return sum_us > 0;
}

/* Each row is an op, or a kernel. Where its name says nothing, its category may. */
static void read_ops(const reading *in, tl_totals from, bool with_lists) {
    const tl_sheet *sheet = from.sheet;
    bool are_kernels = sheet && tl_text_is(sheet->name, "kernel_summary");
    for (size_t row = 0; sheet && row < sheet->row_count; row++) {
        if (is_subtotal(in, &from, row))
            continue;
        tl_part part = {tl_saved_text(sheet, row, from.name), TL_ABSENT,
                        time_ns_in(in, sheet, row, from.time),
                        fmax(number_in(in, sheet, row, from.count), 0)};
        if (with_lists && add_listed(in, part, tl_cell_text(tl_cell_of(sheet, row, TL_IS_KERNELS))))
            continue;
        tl_text op = are_kernels ? tl_cell_text(tl_cell_of(sheet, row, TL_IS_PARENT)) : part.name;
        tl_work work = work_of(in, op, part.name);
        tl_text category = first_category(tl_cell_text(tl_cell_of(sheet, row, TL_IS_CATEGORY)));
        if (work == TL_WORK_OTHER && !are_kernels)
            work = tl_work_named(category) < TL_WORK_COUNT ? tl_work_named(category)
                                                           : work_of(in, TL_ABSENT, category);
        add_op(in, part.name, work, part.time_ns, part.calls);
    }
}

/* A rule may name one of the report's own categories, which a sheet of ops has in a column. */
static void read_categories(const reading *in, tl_totals ops) {
    tl_totals from = first_of(in->report, TL_LIST(TL_CATEGORY_SHEETS));
    uint32_t names = from.sheet ? from.name : TL_COLUMN(ops.sheet, TL_IS_CATEGORY);
    from = from.sheet ? from : ops;
    for (size_t row = 0; names != TL_NONE && row < from.sheet->row_count; row++)
        if (!is_subtotal(in, &from, row))
            tl_parts_add(&in->totals->parts[TL_PER_CATEGORY],
                         (tl_part){first_category(tl_saved_text(from.sheet, row, names)), TL_ABSENT,
                                   time_ns_in(in, from.sheet, row, from.time), 0, NAN});
}

typedef struct {
    double sum_ns, most_ns, count;
} timeline_rows;

static timeline_rows rows_of_type(const reading *in, const tl_sheet *timeline, const char *type) {
    timeline_rows rows = {0};
    for (size_t row = 0; timeline && row < timeline->row_count; row++) {
        if (tl_text_is(tl_saved_text(timeline, row, TL_COLUMN(timeline, TL_IS_NAME)), type)) {
            double time_ns = time_ns_in(in, timeline, row, TL_COLUMN(timeline, TL_IS_GPU_TIME));
            rows =
                (timeline_rows){rows.sum_ns + time_ns, fmax(rows.most_ns, time_ns), rows.count + 1};
        }
    }
    return rows;
}

static void add_budget(const reading *in, const char *name, double time_ns) {
    tl_parts_add(&in->totals->parts[TL_PER_BUDGET],
                 (tl_part){tl_text_of(name), TL_ABSENT, time_ns, 0, NAN});
}

/* The blocks of recomputed and other events cover one span; those of GPUs each have their own.
 * Returns the number of GPUs. */
static double read_budget(const reading *in, const tl_sheet *timeline) {
    timeline_rows total = rows_of_type(in, timeline, "total_time");
    timeline_rows busy = rows_of_type(in, timeline, "busy_time");
    if (total.count == 0 || busy.count == 0 || total.sum_ns <= 0)
        return 1;
    bool one_span = TL_COLUMN(timeline, TL_IS_RECOMPUTE) != TL_NONE;
    double total_ns = one_span ? total.most_ns : total.sum_ns;
    add_budget(in, TL_TOTAL, total_ns);
    add_budget(in, TL_BUSY, fmin(busy.sum_ns, total_ns));
    add_budget(in, TL_IDLE, fmax(total_ns - busy.sum_ns, 0));
    return one_span ? 1 : total.count;
}

/* No GPU runs a thousand kernels at once, so a sum that large has the wrong unit. */
static void rescale(const reading *in, double kernel_ns) {
    enum { FACTOR = 1000 };
    double time_ns = 0;
    TL_EACH(op, in->totals->parts[TL_PER_OP])
        time_ns += op->time_ns;
    if (kernel_ns <= 0 || time_ns < (FACTOR - 1) * kernel_ns)
        return;
    for (tl_division level = TL_PER_WORK; level < TL_DIVISION_COUNT; level++)
        TL_EACH(part, in->totals->parts[level])
            part->time_ns /= FACTOR;
    tl_message("%s: warning: its kernel times are 1000 times too large, as TraceLens writes them "
               "for rocprof; the summary and the gate divide them by 1000",
               in->report->file);
}

bool tl_read_window(tl_run_totals *totals, const tl_saved_report *report, bool with_lists,
                    tl_error *error) {
    reading in = {report, totals, tl_kernel_names_new(), tl_op_names_new(), .error = error};
    const tl_sheet *timeline = tl_book_find(&report->book, "gpu_timeline");
    double gpu_count = read_budget(&in, timeline);
    /* The launchers of a PyTorch report leave out NCCL's collectives. TraceLens's timeline knows no
     * others, and that of a report with an account knows all. */
    if (tl_book_find(&report->book, "ops_summary") &&
        rows_of_type(&in, timeline, "total_comm_time").sum_ns > 0) {
        tl_parts_add(&totals->parts[TL_PER_WORK],
                     (tl_part){tl_text_of(tl_work_name(TL_WORK_COMMUNICATION)), TL_ABSENT,
                               rows_of_type(&in, timeline, "exposed_comm_time").sum_ns, 0, NAN});
        in.has_communication = tl_book_find(&report->book, tl_step_times_def.name);
    }
    tl_totals ops =
        first_of(report, with_lists ? TL_LIST(ARGUMENT_SHEETS, "kernel_summary")
                                    : TL_LIST(TL_OP_SHEETS, ARGUMENT_SHEETS, "kernel_summary"));
    read_ops(&in, ops, with_lists);
    read_categories(&in, ops);
    rescale(&in, rows_of_type(&in, timeline, "kernel").sum_ns);
    tl_run_totals_divide(totals, gpu_count);
    tl_kernel_names_free(&in.kernel_names);
    tl_op_names_free(&in.op_names);
    return !error->failed;
}

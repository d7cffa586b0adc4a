#include "tracelens/rocprof/kernels.h"

#include "report/sheets.h"
#include "stream/warning.h"
#include "json/quote.h"

#define DURATION "Kernel duration (µs)"
/* A column that exists only until the shares are worked out from it. */
#define EXACT_TOTAL "total (µs)"
#define SHORT "Short Kernel duration (µs)"

enum { NAME, CATEGORY, TIME, STREAM, DISPATCH, AGENT, THREAD, GRID, BLOCK = GRID + 3 };

const tl_kernel_settings tl_kernel_defaults = {.top_details = -1};

static const tl_warning_type other_processes = {
    "other-processes", "the report covers only the file's first process, so kernels were left out",
    "kernel", "tl-perf --layout rocprof covers every process"};

static const tl_column summary_columns[] = {
    {"name", TL_KEY, NAME},
    {"Count", TL_COUNT},
    {"Mean Kernel Time (µs)", TL_MEAN, TIME},
    {"Median Kernel Time (µs)", TL_MEDIAN, TIME},
    {"Std Kernel Time (µs)", TL_STD, TIME},
    {"Min Kernel Time (µs)", TL_LEAST, TIME},
    {"Max Kernel Time (µs)", TL_GREATEST, TIME},
    {TL_KERNEL_TOTAL_COLUMN, TL_SUM, TIME, .divisor = 1e3},
    {"Category", TL_FIRST, CATEGORY},
    {EXACT_TOTAL, TL_SUM, TIME},
    {0},
};

static const tl_column category_columns[] = {
    {"op category", TL_KEY, CATEGORY},
    {"Count", TL_COUNT},
    {TL_DIRECT_TIME "_ms", TL_SUM, TIME, .divisor = 1e3},
    {EXACT_TOTAL, TL_SUM, TIME},
    {0},
};

static const tl_column detail_columns[] = {
    {"name", TL_FIRST, NAME},
    {DURATION, TL_FIRST, TIME},
    {"stream", TL_FIRST, STREAM},
    {"dispatch_id", TL_FIRST, DISPATCH},
    {"grid_x", TL_FIRST, GRID},
    {"grid_y", TL_FIRST, GRID + 1},
    {"grid_z", TL_FIRST, GRID + 2},
    {"block_x", TL_FIRST, BLOCK},
    {"block_y", TL_FIRST, BLOCK + 1},
    {"block_z", TL_FIRST, BLOCK + 2},
    {"agent_id", TL_FIRST, AGENT},
    {"thread_id", TL_FIRST, THREAD},
    {0},
};

static const tl_column short_columns[] = {
    {"name", TL_KEY, NAME},
    {"Short Kernel count", TL_COUNT},
    {SHORT " sum", TL_SUM, TIME},
    {SHORT " mean", TL_MEAN, TIME},
    {0},
};

static int64_t meta_integer(const tl_trace *trace, const char *key) {
    return tl_value_integer(tl_facts_meta(&trace->facts, key), TL_MISSING);
}

/* Only JSON states a pid: that of its first process, whose start and end it gives too. */
static bool is_of_first_process(const tl_trace *trace, uint32_t node, int64_t first) {
    return first == TL_MISSING || tl_node_integer(trace, node, "process", first) == first;
}

/* Drops the events of other processes if TraceLens's omissions are asked for, and counts them. */
static tl_warning choose_processes(const tl_report *report, tl_indices *nodes) {
    tl_warning left_out = {&other_processes};
    if (!tl_omits_as_tracelens(report->settings))
        return left_out;
    int64_t first = meta_integer(report->trace, "pid");
    size_t kept = 0;
    TL_EACH(node, *nodes) {
        if (is_of_first_process(report->trace, *node, first))
            nodes->items[kept++] = *node;
        else
            tl_count_left_out(&left_out, report->trace, *node);
    }
    nodes->count = kept;
    return left_out;
}

static void find_handles(tl_kernel_table *table) {
    TL_EACH(fact, table->report->trace->facts) {
        tl_text handle = tl_tag_find(fact->tags, "handle");
        if (fact->kind == TL_FACT_DEVICE && handle.data)
            tl_map_set(&table->handles, (uint64_t)tl_tag_integer(fact->tags, "id", 0),
                       tl_intern(&table->report->labels, handle));
    }
}

void tl_kernel_table_open(tl_kernel_table *table, tl_report *report, tl_classifier classifier) {
    const tl_trace *trace = report->trace;
    *table = (tl_kernel_table){report, classifier, tl_nodes_of_kind(trace, TL_KIND_KERNEL),
                               TL_NEW(tl_id, trace->nodes.count)};
    tl_warning left_out = choose_processes(report, &table->nodes);
    tl_warn_left_out(report, &left_out);
    tl_buffer scratch = {0};
    TL_EACH(node, table->nodes) {
        tl_text name = tl_tag_find(tl_node_tags(trace, *node), "short_name");
        table->names[*node] = name.data
                                  ? tl_intern(&report->labels, tl_json_unquote(name, &scratch))
                                  : tl_recorded_name(report, *node, &scratch);
    }
    tl_buffer_free(&scratch);
    find_handles(table);
}

void tl_kernel_table_close(tl_kernel_table *table) {
    tl_classifier_free(&table->classifier);
    TL_RELEASE(table->nodes);
    free(table->names);
    tl_map_free(&table->handles);
}

void tl_add_timeline_of(tl_report *report, int64_t total_ns, int64_t kernel_ns, int64_t memory_ns,
                        int64_t busy_ns) {
    const struct {
        const char *type;
        int64_t time_ns;
    } rows[] = {
        {"total_time", total_ns},
        {"kernel", kernel_ns},
        {"memory", memory_ns},
        {"busy_time", busy_ns},
        {"idle", TL_MAX(total_ns - busy_ns, 0)},
    };
    if (!tl_report_wants(report, "gpu_timeline"))
        return;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("gpu_timeline"));
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++) {
        double share = i ? tl_ratio_or_zero((double)rows[i].time_ns, (double)total_ns) : 1;
        tl_put_timeline_row(sheet, rows[i].type, rows[i].time_ns, share);
    }
    tl_report_add(report, sheet);
}

int64_t tl_merged_span_ns(const tl_intervals *merged) {
    return merged->count ? tl_add(TL_LAST(*merged).end_ns, -merged->items[0].start_ns) : 0;
}

/* From the profiler's start to its end, and further where other processes ran outside those. */
static int64_t whole_span_ns(const tl_trace *trace, const tl_indices *events,
                             const tl_intervals *merged) {
    tl_interval run = {meta_integer(trace, "init_time"), meta_integer(trace, "fini_time")};
    if (run.start_ns == TL_MISSING || run.end_ns <= run.start_ns)
        return tl_merged_span_ns(merged);
    int64_t first = meta_integer(trace, "pid");
    TL_EACH(node, *events) {
        if (!is_of_first_process(trace, *node, first)) {
            run.start_ns = TL_MIN(run.start_ns, tl_node_at(trace, *node)->start_ns);
            run.end_ns = TL_MAX(run.end_ns, tl_node_end_ns(trace, *node));
        }
    }
    return tl_add(run.end_ns, -run.start_ns);
}

void tl_add_whole_timeline(const tl_kernel_table *table) {
    const tl_trace *trace = table->report->trace;
    tl_indices events = {0};
    TL_EACH(node, trace->gpu)
        if (tl_node_at(trace, *node)->kind != TL_KIND_KERNEL)
            TL_PUSH(events, *node);
    choose_processes(table->report, &events);
    tl_intervals merged = {0};
    int64_t memory_ns = tl_busy_ns(trace, (tl_span){events.items, events.count}, &merged);
    int64_t kernel_ns =
        tl_busy_ns(trace, (tl_span){table->nodes.items, table->nodes.count}, &merged);
    TL_EACH(node, table->nodes)
        TL_PUSH(events, *node);
    int64_t busy_ns = tl_busy_ns(trace, (tl_span){events.items, events.count}, &merged);
    tl_add_timeline_of(table->report, whole_span_ns(trace, &events, &merged), kernel_ns, memory_ns,
                       busy_ns);
    TL_RELEASE(merged);
    TL_RELEASE(events);
}

static tl_cell agent_cell(const tl_kernel_table *table, uint32_t node) {
    tl_text agent = tl_node_thread(table->report->trace, node)->pid;
    tl_id handle = tl_map_get(&table->handles, (uint64_t)tl_value_integer(agent, -1));
    return tl_cell_parse(handle == TL_NONE ? agent : tl_report_label(table->report, handle));
}

static tl_cell of_kernel(void *context, uint32_t node, int field) {
    tl_kernel_table *table = context;
    const tl_trace *trace = table->report->trace;
    int64_t axes[3];
    switch (field) {
    case NAME: return tl_text_cell(tl_report_label(table->report, table->names[node]));
    case CATEGORY: {
        uint32_t place = tl_classify(&table->classifier, table->report, table->names[node]);
        return tl_string_cell(table->classifier.categories[place].name);
    }
    case TIME: return tl_time_cell(tl_node_at(trace, node)->dur_ns);
    case STREAM: return tl_integer_cell(tl_node_integer(trace, node, "stream", 0));
    case DISPATCH: return tl_integer_cell(tl_node_integer(trace, node, "dispatch", 0));
    case AGENT: return agent_cell(table, node);
    case THREAD: return tl_integer_cell(tl_node_integer(trace, node, "thread", 0));
    default:
        (field < BLOCK ? tl_kernel_work_items : tl_kernel_block)(trace, node, axes);
        return tl_integer_cell(axes[field - (field < BLOCK ? GRID : BLOCK)]);
    }
}

static tl_sheet *summarize(tl_kernel_table *table, const char *name, const tl_column *columns,
                           const tl_indices *nodes, const char *total) {
    tl_sheet *sheet =
        tl_summarize(name, columns, &(tl_fields){table, of_kernel}, nodes->items, nodes->count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{total, true}, {0}});
    return sheet;
}

/* A share of nothing is 0 here, not empty. */
static void fill_with_zeros(tl_sheet *sheet, const char *title) {
    uint32_t column = tl_sheet_find(sheet, title);
    for (size_t row = 0; row < sheet->row_count; row++)
        if (tl_sheet_get(sheet, row, column).kind == TL_CELL_EMPTY)
            tl_sheet_set(sheet, row, column, tl_number_cell(0));
}

static tl_sheet *summarize_with_shares(tl_kernel_table *table, const char *name,
                                       const tl_column *columns) {
    tl_sheet *sheet = summarize(table, name, columns, &table->nodes, EXACT_TOTAL);
    tl_sheet_add_shares(sheet, EXACT_TOTAL);
    tl_sheet_remove_column(sheet, tl_sheet_find(sheet, EXACT_TOTAL));
    fill_with_zeros(sheet, TL_SHARE_COLUMN);
    fill_with_zeros(sheet, TL_RUNNING_SHARE_COLUMN);
    return sheet;
}

tl_sheet *tl_kernel_summary(tl_kernel_table *table) {
    tl_sheet *sheet = summarize_with_shares(table, "kernel_summary", summary_columns);
    uint32_t place = tl_sheet_find(sheet, TL_KERNEL_TOTAL_COLUMN);
    tl_sheet_move_column(sheet, tl_sheet_find(sheet, TL_SHARE_COLUMN), place);
    tl_sheet_move_column(sheet, tl_sheet_find(sheet, TL_RUNNING_SHARE_COLUMN), place + 1);
    return sheet;
}

static int longer_first(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_node_at(trace, b)->dur_ns, tl_node_at(trace, a)->dur_ns);
}

static tl_sheet *kernel_details(tl_kernel_table *table, int64_t top) {
    tl_indices nodes = {0};
    TL_EACH(node, table->nodes)
        TL_PUSH(nodes, *node);
    tl_sort(nodes.items, nodes.count, longer_first, table->report->trace);
    size_t count = top < 0 ? nodes.count : TL_MIN(nodes.count, (size_t)top);
    tl_groups singles = {nodes.items, tl_identity(count + 1), count};
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("kernel_details"));
    tl_summarize_groups(sheet, detail_columns, &(tl_fields){table, of_kernel}, &singles);
    tl_groups_free(&singles);
    return sheet;
}

static void add_short_kernel_sheets(tl_kernel_table *table,
                                    void (*add)(tl_report *report, tl_sheet *sheet)) {
    tl_report *report = table->report;
    const tl_report_settings *settings = report->settings;
    tl_indices nodes = {0};
    tl_doubles durations_us = {0};
    int64_t sum_ns = 0;
    TL_EACH(node, table->nodes) {
        int64_t dur_ns = tl_node_at(report->trace, *node)->dur_ns;
        sum_ns = tl_add(sum_ns, dur_ns);
        if (settings->short_kernels && dur_ns < settings->short_kernel_ns) {
            TL_PUSH(nodes, *node);
            TL_PUSH(durations_us, tl_microseconds(dur_ns));
        }
    }
    if (tl_report_wants(report, "short_kernels_summary") && settings->short_kernels) {
        tl_sheet *sheet =
            summarize(table, "short_kernels_summary", short_columns, &nodes, SHORT " sum");
        tl_add_percent_column(sheet, SHORT " percent of total time", SHORT " sum", sum_ns);
        fill_with_zeros(sheet, SHORT " percent of total time");
        tl_sheet_keep_first(sheet, settings->top_short_kernels);
        add(report, sheet);
    }
    if (tl_report_wants(report, "short_kernel_histogram") && settings->short_kernels) {
        tl_sheet *sheet = tl_sheet_new(TL_TEXT("short_kernel_histogram"));
        tl_put_histogram_rows(sheet, &durations_us, (size_t)settings->histogram_bins);
        add(report, sheet);
    }
    TL_RELEASE(nodes);
    TL_RELEASE(durations_us);
}

void tl_add_kernel_sheets(tl_kernel_table *table, const tl_kernel_settings *settings,
                          void (*add)(tl_report *report, tl_sheet *sheet)) {
    tl_report *report = table->report;
    if (tl_report_wants_optional(report, "kernel_summary", !settings->no_summary))
        add(report, tl_kernel_summary(table));
    if (tl_report_wants_optional(report, "kernel_summary_by_category", !settings->no_summary))
        add(report, summarize_with_shares(table, "kernel_summary_by_category", category_columns));
    if (tl_report_wants_optional(report, "kernel_details", report->settings->kernel_details))
        add(report, kernel_details(table, settings->top_details));
    add_short_kernel_sheets(table, add);
}

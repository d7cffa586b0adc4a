#include "tracelens/rocprof/kernels.h"

#include "report/sheets.h"
#include "table/choice.h"
#include "json/quote.h"

enum { TOP_KERNELS = 10, LONGEST_NAME = 52, CUT_NAME = 49 };

static int64_t meta_integer(const tl_trace *trace, const char *key) {
    return tl_value_integer(tl_facts_meta(&trace->facts, key), TL_MISSING);
}

/* Only JSON states a pid: that of its first process, whose start and end it gives too. */
static bool is_of_first_process(const tl_trace *trace, uint32_t node, int64_t first) {
    return first == TL_MISSING || tl_node_integer(trace, node, "process", first) == first;
}

void tl_rocprof_kernels_plan(tl_report_plan *plan) {
    tl_words chosen = plan->settings->sheets;
    plan->content.dispatch_ids = chosen.count
                                     ? tl_sheet_is_chosen(chosen, tl_rocprof_details_sheet.name)
                                     : plan->settings->kernel_details;
}

tl_rocprof_kernels tl_rocprof_kernels_read(tl_report *report, tl_classifier classifier) {
    tl_rocprof_kernels all = {tl_event_table_new(report, classifier), .top_details = -1};
    tl_event_table *table = &all.table;
    tl_indices nodes = tl_nodes_of_kind(table->trace, TL_KIND_KERNEL);
    TL_EACH(node, nodes) {
        tl_text name = tl_tag_find(tl_node_tags(table->trace, *node), "short_name");
        tl_add_kernel(table, *node,
                      name.data ? tl_intern(&report->labels, tl_json_unquote(name, &table->text))
                                : tl_recorded_name(table, *node));
    }
    TL_RELEASE(nodes);
    table->whole_ns =
        tl_summed_ns(table->trace, (tl_span){table->kernels.items, table->kernels.count});
    TL_EACH(fact, table->trace->facts) {
        tl_text handle = tl_tag_find(fact->tags, "handle");
        if (fact->kind == TL_FACT_DEVICE && handle.data)
            tl_map_set(&all.handles, (uint64_t)tl_tag_integer(fact->tags, "id", 0),
                       tl_intern(&report->labels, handle));
    }
    return all;
}

void tl_rocprof_kernels_free(tl_rocprof_kernels *all) {
    tl_event_table_free(&all->table);
    tl_map_free(&all->handles);
}

tl_sheet *tl_rocprof_timeline_of(const tl_sheet_def *def, const tl_account *account,
                                 tl_interval window, int64_t total_ns) {
    int64_t busy_ns = tl_mean_busy_ns(account, window, TL_KERNELS | TL_COPIES);
    const struct {
        const char *type;
        int64_t time_ns;
    } rows[] = {
        {"total_time", total_ns},
        {"kernel", tl_mean_busy_ns(account, window, TL_KERNELS)},
        {"memory", tl_mean_busy_ns(account, window, TL_COPIES)},
        {"busy_time", busy_ns},
        {"idle", TL_MAX(total_ns - busy_ns, 0)},
    };
    tl_sheet *sheet = tl_empty_sheet(def);
    for (size_t i = 0; i < TL_COUNT_OF(rows); i++) {
        double share = i ? tl_ratio_or_zero((double)rows[i].time_ns, (double)total_ns) : 1;
        tl_put_timeline_row(sheet, rows[i].type, rows[i].time_ns, share);
    }
    return sheet;
}

int64_t tl_mean_busy_ns(const tl_account *account, tl_interval window, unsigned choice) {
    int64_t sum_ns = 0;
    tl_indices chosen = {0};
    TL_EACH(gpu, account->gpus) {
        chosen.count = 0;
        TL_EACH(event, gpu->events)
            if (choice &
                (tl_event_node(account, *event)->kind == TL_KIND_KERNEL ? TL_KERNELS : TL_COPIES))
                TL_PUSH(chosen, *event);
        sum_ns = tl_add(
            sum_ns, tl_budget_of(account, (tl_span){chosen.items, chosen.count}, window).busy_ns);
    }
    TL_RELEASE(chosen);
    return sum_ns / (int64_t)account->gpus.count;
}

/* From the profiler's start to its end, and further where other processes ran outside those. */
static int64_t whole_span_ns(const tl_trace *trace) {
    tl_interval run = {meta_integer(trace, "init_time"), meta_integer(trace, "fini_time")};
    bool is_stated = run.start_ns != TL_MISSING && run.start_ns < run.end_ns;
    if (!is_stated)
        run = (tl_interval){INT64_MAX, INT64_MIN};
    int64_t first = meta_integer(trace, "pid");
    TL_EACH(node, trace->gpu) {
        if (!is_stated || !is_of_first_process(trace, *node, first)) {
            run.start_ns = TL_MIN(run.start_ns, tl_node_at(trace, *node)->start_ns);
            run.end_ns = TL_MAX(run.end_ns, tl_node_end_ns(trace, *node));
        }
    }
    return run.start_ns < run.end_ns ? tl_add(run.end_ns, -run.start_ns) : 0;
}

tl_sheet *tl_rocprof_timeline(const tl_sheet_def *def, void *context) {
    const tl_account *account = ((const tl_event_table *)context)->report->account;
    return tl_rocprof_timeline_of(def, account, account->window, whole_span_ns(account->trace));
}

static tl_cell agent(const tl_at *at) {
    const tl_rocprof_kernels *all = at->context;
    tl_text pid = tl_node_thread(all->table.trace, at->index)->pid;
    tl_id handle = tl_map_get(&all->handles, (uint64_t)tl_value_integer(pid, -1));
    return tl_cell_parse(handle == TL_NONE ? pid : tl_report_label(all->table.report, handle));
}

static tl_cell grid(const tl_at *at) {
    int64_t axes[3];
    tl_kernel_work_items(tl_trace_at(at), at->index, axes);
    return tl_integer_cell(axes[at->argument]);
}

static tl_cell block(const tl_at *at) {
    int64_t axes[3];
    tl_kernel_block(tl_trace_at(at), at->index, axes);
    return tl_integer_cell(axes[at->argument]);
}

static tl_cell brief_name(const tl_at *at) {
    tl_text name = tl_cell_text(tl_get_event_name(at));
    return tl_text_cell(tl_abridged(name, LONGEST_NAME, CUT_NAME, "...", &tl_table_at(at)->text));
}

/* clang-format off */
#define NAME TL_GET(tl_get_event_name)
#define CATEGORY TL_GET(tl_get_event_category)
#define TIME TL_GET(tl_get_event_time)
#define SHORT "Short Kernel duration (µs)"

static const tl_field summary_fields[] = {
    {"name",                    TL_KEY,      NAME,     TL_IS_NAME,     0,     "the kernel"},
    {"Count",                   TL_COUNT,    {0},      TL_IS_COUNT,    0,     "its dispatches"},
    {"Mean Kernel Time (µs)",   TL_MEAN,     TIME,     TL_IS_GPU_TIME, TL_US, "of one dispatch"},
    {"Median Kernel Time (µs)", TL_MEDIAN,   TIME,     TL_IS_GPU_TIME, TL_US, "of one dispatch"},
    {"Std Kernel Time (µs)",    TL_STD,      TIME,     TL_IS_GPU_TIME, TL_US, "of one dispatch"},
    {"Min Kernel Time (µs)",    TL_LEAST,    TIME,     TL_IS_GPU_TIME, TL_US, "of one dispatch"},
    {"Max Kernel Time (µs)",    TL_GREATEST, TIME,     TL_IS_GPU_TIME, TL_US, "of one dispatch"},
    {TL_INCLUDE(tl_event_share_fields)},
    {"Total Kernel Time (ms)",  TL_SUM,      TIME,     TL_IS_GPU_TIME, TL_MS, "of all its dispatches"},
    {"Category",                TL_FIRST,    CATEGORY, TL_IS_CATEGORY, 0,     "by its name"},
    {0},
};

static const tl_field top_fields[] = {
    {"",                       TL_KEY,   NAME},
    {"name",                   TL_VALUE, TL_GET(brief_name), TL_IS_NAME,     0,          "the kernel, shortened"},
    {"Count",                  TL_COUNT, {0},                TL_IS_COUNT,    0,          "its dispatches"},
    {"Total Kernel Time (ms)", TL_SUM,   TIME,               TL_IS_GPU_TIME, TL_MS,      "their time"},
    {TL_SHARE_COLUMN,          TL_SUM,   TIME,               TL_IS_SHARE,    TL_PERCENT, "of all kernel time"},
    {"Category",               TL_FIRST, CATEGORY,           TL_IS_CATEGORY, 0,          "by its name"},
    {0},
};

static const tl_field category_fields[] = {
    {"op category",                 TL_KEY,   CATEGORY, TL_IS_CATEGORY, 0,     "by the kernel's name"},
    {"Count",                       TL_COUNT, {0},      TL_IS_COUNT,    0,     "dispatches"},
    {"total_direct_kernel_time_ms", TL_SUM,   TIME,     TL_IS_GPU_TIME, TL_MS, "their time"},
    {TL_INCLUDE(tl_event_share_fields)},
    {0},
};

static const tl_field detail_fields[] = {
    {"name",                 TL_VALUE, NAME,             TL_IS_NAME,     0,     "the kernel"},
    {"Kernel duration (µs)", TL_VALUE, TIME,             TL_IS_GPU_TIME, TL_US, "of this dispatch"},
    {"stream",               TL_VALUE, TL_GET(tl_get_event_tag, TL_TAG_STREAM),   TL_IS_STREAM, 0, "where it ran"},
    {"dispatch_id",          TL_VALUE, TL_GET(tl_get_event_tag, TL_TAG_DISPATCH), TL_IS_ID,     0, "rocprofv3's number for it"},
    {"grid_x",               TL_VALUE, TL_GET(grid, 0),  0,              0,     "work-items along x"},
    {"grid_y",               TL_VALUE, TL_GET(grid, 1),  0,              0,     "along y"},
    {"grid_z",               TL_VALUE, TL_GET(grid, 2),  0,              0,     "along z"},
    {"block_x",              TL_VALUE, TL_GET(block, 0), 0,              0,     "a workgroup's size along x"},
    {"block_y",              TL_VALUE, TL_GET(block, 1), 0,              0,     "along y"},
    {"block_z",              TL_VALUE, TL_GET(block, 2), 0,              0,     "along z"},
    {"agent_id",             TL_VALUE, TL_GET(agent),    TL_IS_DEVICE,   0,     "the GPU"},
    {"thread_id",            TL_VALUE, TL_GET(tl_get_event_tag, TL_TAG_THREAD),   TL_IS_ID,     0, "the thread that launched it"},
    {0},
};

static const tl_field short_fields[] = {
    {"name",                         TL_KEY,   NAME, TL_IS_NAME,     0,     "the kernel"},
    {"Short Kernel count",           TL_COUNT, {0},  TL_IS_COUNT,    0,     "its short dispatches"},
    {SHORT " sum",                   TL_SUM,   TIME, TL_IS_GPU_TIME, TL_US, "their time"},
    {SHORT " mean",                  TL_MEAN,  TIME, TL_IS_GPU_TIME, TL_US, "of one of them"},
    {SHORT " percent of total time", TL_VALUE, TL_GET_ROW(tl_get_event_share, 100), TL_IS_SHARE, TL_PERCENT, "of all kernel time"},
    {0},
};
/* clang-format on */

/* A share of nothing is 0 here, not empty. */
static void fill_with_zeros(tl_sheet *sheet, const char *title) {
    uint32_t column = tl_sheet_find(sheet, title);
    for (size_t row = 0; row < sheet->row_count; row++)
        if (tl_sheet_get(sheet, row, column).kind == TL_CELL_EMPTY)
            tl_sheet_set(sheet, row, column, tl_number_cell(0));
}

static tl_sheet *make_summary(const tl_sheet_def *def, void *context) {
    tl_event_table *table = context;
    tl_items items = tl_event_items(table, &table->kernels);
    tl_sheet *sheet = tl_group_sheet(def, &items);
    tl_sheet_add_shares(sheet, TL_SHARE_COLUMN);
    fill_with_zeros(sheet, TL_SHARE_COLUMN);
    fill_with_zeros(sheet, TL_RUNNING_SHARE_COLUMN);
    return sheet;
}

static tl_sheet *make_top(const tl_sheet_def *def, void *context) {
    tl_sheet *sheet = make_summary(def, context);
    tl_sheet_remove_column(sheet, tl_sheet_find(sheet, TL_RUNNING_SHARE_COLUMN));
    tl_sheet_keep_first(sheet, TOP_KERNELS);
    return sheet;
}

static int longer_first(const void *trace, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_node_at(trace, b)->dur_ns, tl_node_at(trace, a)->dur_ns);
}

static tl_sheet *make_details(const tl_sheet_def *def, void *context) {
    tl_rocprof_kernels *all = context;
    tl_indices nodes = {0};
    TL_CHOOSE_KERNELS(nodes, &all->table, node, true);
    tl_sort(nodes.items, nodes.count, longer_first, all->table.trace);
    if (all->top_details >= 0)
        nodes.count = TL_MIN(nodes.count, (size_t)all->top_details);
    tl_items items = tl_event_items(&all->table, &nodes);
    tl_sheet *sheet = tl_list_sheet(def, &items);
    TL_RELEASE(nodes);
    return sheet;
}

static tl_sheet *make_short(const tl_sheet_def *def, void *context) {
    tl_event_table *table = context;
    const tl_report_settings *settings = table->report->settings;
    if (!settings->short_kernels)
        return NULL;
    tl_indices nodes = {0};
    TL_CHOOSE_KERNELS(nodes, table, node,
                      tl_node_at(table->trace, *node)->dur_ns < settings->short_kernel_ns);
    tl_sheet *sheet = tl_group_events(def, table, &nodes, 0);
    tl_sheet_keep_first(sheet, settings->top_short_kernels);
    return sheet;
}

static tl_sheet *make_histogram(const tl_sheet_def *def, void *context) {
    const tl_event_table *table = context;
    const tl_report_settings *settings = table->report->settings;
    if (!settings->short_kernels)
        return NULL;
    tl_doubles durations_us = {0};
    TL_EACH(node, table->kernels)
        if (tl_node_at(table->trace, *node)->dur_ns < settings->short_kernel_ns)
            TL_PUSH(durations_us, tl_microseconds(tl_node_at(table->trace, *node)->dur_ns));
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_put_histogram_rows(sheet, &durations_us, (size_t)settings->histogram_bins);
    TL_RELEASE(durations_us);
    return sheet;
}

/* clang-format off */
const tl_sheet_def tl_rocprof_summary_sheet = {"kernel_summary", "Kernels by name.",
    summary_fields, make_summary, TL_SHARE_COLUMN, .needs = TL_WITH_KERNEL_SUMMARY, .even_if_empty = true};
const tl_sheet_def tl_rocprof_category_sheet = {"kernel_summary_by_category", "Kernels by category.",
    category_fields, make_summary, TL_SHARE_COLUMN, .needs = TL_WITH_KERNEL_SUMMARY, .even_if_empty = true};
const tl_sheet_def tl_rocprof_details_sheet = {"kernel_details", "Every dispatch, longest first.",
    detail_fields, make_details, .needs = TL_WITH_KERNEL_DETAILS, .even_if_empty = true};
const tl_sheet_def tl_rocprof_short_sheet = {"short_kernels_summary", "With --short-kernel-study, short dispatches by name.",
    short_fields, make_short, SHORT " sum", .even_if_empty = true};
const tl_sheet_def tl_rocprof_histogram_sheet = {"short_kernel_histogram", "With --short-kernel-study, their durations.",
    tl_histogram_fields, make_histogram, .even_if_empty = true};
const tl_sheet_def tl_rocprof_top_sheet = {"top_kernels", "The ten kernels that take the most time.",
    top_fields, make_top, TL_SHARE_COLUMN, .needs = TL_WITH_NOTES};
/* clang-format on */

/* TraceLens's JAX report. */
#include "report/layout.h"

#include "report/sheets.h"
#include "stream/warning.h"
#include "tracelens/jax/fields.h"

enum { IF_XLA = 1 << 0, ROWS_PER_BATCH = 1024 };

typedef struct {
    tl_words keywords;
} jax_settings;

#define AT(member) offsetof(jax_settings, member)

static const tl_option options[] = {
    {"keyword", 0, TL_OPTION_LIST, AT(keywords), "TEXT",
     "keep only the kernels whose HLO metadata has this text; may be repeated"},
    {"kernel-metadata-keyword-filters", 0, TL_OPTION_LIST, AT(keywords), "TEXT", NULL},
    {0},
};

static const tl_column kernel_columns[] = {
    {"name", TL_KEY, TL_JAX_NAME},
    {"UID", TL_KEY, TL_JAX_UID},
    {"op category", TL_KEY, TL_JAX_CATEGORY},
    {TL_DIRECT_TIME, TL_KEY, TL_JAX_DURATION},
    {TL_SUBTREE_TIME, TL_KEY, TL_JAX_DURATION},
    {"direct_kernel_count", TL_KEY, TL_JAX_ONE},
    {"pid", TL_KEY, TL_JAX_PID},
    {"tid", TL_KEY, TL_JAX_TID},
    {"Input Dims", TL_KEY, TL_JAX_DIMS},
    {"Input type", TL_KEY, TL_JAX_TYPES},
    {"Input Strides", TL_KEY, TL_JAX_STRIDES},
    {"Concrete Inputs", TL_KEY, TL_JAX_CONCRETE_INPUTS},
    {"kernel_details", TL_KEY, TL_JAX_DETAILS},
    {"GPU_kernel_launch_latency", TL_KEY, TL_JAX_LAUNCH_LATENCY},
    {"total_input_bytes", TL_KEY, TL_JAX_INPUT_BYTES, IF_XLA},
    {0},
};

/* clang-format off */
#define NAME_COLUMNS(field) \
    {"name", TL_KEY, field}, \
    {TL_DIRECT_TIME "_sum", TL_SUM, TL_JAX_DURATION}, \
    {TL_SUBTREE_TIME "_sum", TL_SUM, TL_JAX_DURATION}, \
    {TL_DIRECT_TIME "_ms", TL_SUM, TL_JAX_DURATION, .divisor = 1e3}, \
    {TL_SUBTREE_TIME "_ms", TL_SUM, TL_JAX_DURATION, .divisor = 1e3}, \
    {"Count", TL_COUNT}, \
    {"Categories", TL_CUSTOM, TL_JAX_CATEGORIES}
/* clang-format on */

static const tl_column name_columns[] = {NAME_COLUMNS(TL_JAX_NAME), {0}};
static const tl_column xla_name_columns[] = {NAME_COLUMNS(TL_JAX_NAME_WITHOUT_DIGITS), {0}};

static const tl_column category_columns[] = {
    {"op category", TL_KEY, TL_JAX_CATEGORY},
    {"Count", TL_COUNT},
    {TL_DIRECT_TIME "_ms", TL_SUM, TL_JAX_DURATION, .divisor = 1e3},
    {0},
};

static const tl_column argument_columns[] = {
    {"name", TL_KEY, TL_JAX_NAME},
    {"op category", TL_KEY, TL_JAX_CATEGORY},
    {"Input Dims", TL_KEY, TL_JAX_DIMS},
    {"Input type", TL_KEY, TL_JAX_TYPES},
    {"Input Strides", TL_KEY, TL_JAX_STRIDES},
    {"Concrete Inputs", TL_KEY, TL_JAX_CONCRETE_INPUTS},
    {"operation_count", TL_COUNT},
    TL_LAUNCHER_TIME_COLUMNS(TL_JAX_DURATION, TL_JAX_DURATION),
    {"ex_UID", TL_FIRST, TL_JAX_UID},
    {"kernel_details_summary", TL_CUSTOM, TL_JAX_DETAILS_SUMMARY},
    {0},
};

/* A sheet with no `time` lists its kernels one by one. */
typedef struct {
    const char *name;
    const tl_column *columns;
    const char *time; /* the column that orders the rows */
    bool only_xla, per_gpu;
} kernel_sheet;

static const kernel_sheet kernel_sheets[] = {
    {"kernel_launchers", kernel_columns},
    {"kernel_launchers_summary", name_columns, TL_DIRECT_TIME "_sum", .per_gpu = true},
    {"kernel_launchers_summary_by_category", category_columns, TL_DIRECT_TIME "_ms",
     .per_gpu = true},
    {"kernel_launchers_unique_args", argument_columns, TL_DIRECT_TIME "_sum"},
    {"df_xla_perf", kernel_columns, .only_xla = true},
    {"xla_summary", xla_name_columns, TL_DIRECT_TIME "_sum", .only_xla = true, .per_gpu = true},
};

static void add_timeline(const tl_jax_kernels *table) {
    if (!tl_report_wants(table->report, "gpu_timeline"))
        return;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("gpu_timeline"));
    TL_EACH(gpu, table->gpus) {
        size_t row = sheet->row_count;
        tl_put_timeline_rows(sheet, gpu->times, false);
        for (; row < sheet->row_count; row++)
            tl_sheet_set(sheet, row, tl_sheet_column_for(sheet, TL_TEXT("gpu_pid")),
                         tl_cell_parse(gpu->pid));
    }
    tl_report_add(table->report, sheet);
}

static bool has_keyword(const tl_jax_sort *sort, tl_words keywords) {
    TL_EACH(keyword, keywords)
        if (sort->metadata.data && tl_text_has(sort->metadata, *keyword))
            return true;
    return !keywords.count;
}

/* The kernels come by pid. */
static size_t count_gpus(const tl_jax_kernels *table, const tl_indices *kernels) {
    size_t count = 0;
    for (size_t i = 0; i < kernels->count; i++)
        count += !i || !tl_text_equal(tl_jax_stream(table, kernels->items[i])->pid,
                                      tl_jax_stream(table, kernels->items[i - 1])->pid);
    return count;
}

static void add_summary(tl_jax_kernels *table, const kernel_sheet *plan, const tl_fields *fields,
                        const tl_indices *kernels) {
    tl_sheet *sheet =
        tl_summarize(plan->name, plan->columns, fields, kernels->items, kernels->count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{plan->time, true}, {"ex_UID"}, {"name"}, {0}});
    tl_sheet_add_shares(sheet, plan->time);
    if (plan->per_gpu)
        tl_jax_add_scaled_column(sheet, "time ms per gpu", TL_DIRECT_TIME "_ms",
                                 1.0 / (double)count_gpus(table, kernels));
    tl_report_add(table->report, sheet);
}

/* A row for each kernel would not fit in memory, so the rows go out in batches. */
static void add_list(tl_report *report, const kernel_sheet *plan, const tl_fields *fields,
                     const tl_indices *kernels) {
    uint32_t *starts = tl_identity(ROWS_PER_BATCH + 1);
    for (size_t first = 0; first < kernels->count && !report->error->failed;
         first += ROWS_PER_BATCH) {
        tl_sheet *sheet = tl_sheet_new(tl_text_of(plan->name));
        tl_groups rows = {kernels->items + first, starts,
                          TL_MIN(kernels->count - first, ROWS_PER_BATCH)};
        tl_summarize_groups(sheet, plan->columns, fields, &rows);
        if (first) {
            tl_sheet_flush_rows(sheet, report->output, report->error);
            tl_sheet_free(sheet);
        } else {
            tl_report_add(report, sheet);
        }
    }
    free(starts);
}

static void add_kernel_sheet(tl_jax_kernels *table, const kernel_sheet *plan, tl_words keywords) {
    tl_fields fields = {table, tl_jax_cell, tl_jax_group_cell, plan->only_xla ? IF_XLA : 0};
    tl_indices kernels = {0};
    for (uint32_t i = 0; i < table->kernels.count; i++) {
        const tl_jax_sort *sort = table->kernels.items[i].sort;
        if ((!plan->only_xla || sort->category == TL_JAX_UNCATEGORIZED) &&
            has_keyword(sort, keywords))
            TL_PUSH(kernels, i);
    }
    if (!plan->time)
        add_list(table->report, plan, &fields, &kernels);
    else if (kernels.count)
        add_summary(table, plan, &fields, &kernels);
    TL_RELEASE(kernels);
}

static void check_keywords(const tl_jax_kernels *table, tl_words keywords) {
    static const tl_warning_type unmatched = {
        "keywords",
        "no kernel's metadata has any of the keywords, so the kernel sheets are left out", NULL,
        "take keywords from the metadata in kernel_launchers; case matters"};
    TL_EACH(sort, table->sorts)
        if (has_keyword(*sort, keywords))
            return;
    if (keywords.count)
        tl_warn(&table->report->output->buffer, table->report->trace->rank, TL_ABSENT,
                &(tl_warning){.type = &unmatched, .count = 1});
}

static void write_sheets(tl_report *report, const void *context) {
    const jax_settings *settings = context;
    tl_jax_kernels table;
    if (tl_jax_kernels_read(&table, report)) {
        check_keywords(&table, settings->keywords);
        add_timeline(&table);
        tl_jax_add_averages(&table, false);
        for (size_t i = 0; i < TL_COUNT_OF(kernel_sheets); i++)
            if (tl_report_wants(report, kernel_sheets[i].name))
                add_kernel_sheet(&table, &kernel_sheets[i], settings->keywords);
        tl_jax_add_model_sheets(&table);
    }
    tl_jax_kernels_free(&table);
}

const tl_layout tl_layout_jax = {
    .name = "jax",
    .title = "With --layout jax",
    .options = options,
    .settings_size = sizeof(jax_settings),
    .write = write_sheets,
};

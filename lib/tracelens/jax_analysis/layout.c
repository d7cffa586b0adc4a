/* The tables of TraceLens's JAX analysis script: computation by category, and the library GEMMs. */
#include "report/layout.h"

#include "tracelens/jax/fields.h"

#define UNCATEGORIZED "Uncategorized Events"

enum {
    CATEGORY = TL_JAX_FIELD_COUNT,
    SHORT_NAME,
    INSTRUCTION,
    INSTRUCTION_NAME,
    MODULE,
    BETA,
    TYPE,
    BATCH,
    M,
    N,
    K,
    BIAS,
};

static const tl_column category_columns[] = {
    {"name", TL_KEY, CATEGORY},
    {"count", TL_COUNT},
    {"time ms", TL_SUM, TL_JAX_DURATION, .divisor = 1e3},
    {0},
};

static const tl_column fusion_columns[] = {
    {"short_name_grouped", TL_KEY, SHORT_NAME},
    {"count", TL_COUNT},
    {"time ms", TL_SUM, TL_JAX_DURATION, .divisor = 1e3},
    {0},
};

static const tl_column product_columns[] = {
    {"", TL_KEY, INSTRUCTION},    {"name", TL_FIRST, INSTRUCTION_NAME},
    {"Batch", TL_FIRST, BATCH},   {"M", TL_FIRST, M},
    {"N", TL_FIRST, N},           {"K", TL_FIRST, K},
    {"Beta", TL_FIRST, BETA},     {"Type", TL_FIRST, TYPE},
    {"module", TL_FIRST, MODULE}, {0},
};

static const tl_column product_kernel_columns[] = {
    {"name", TL_FIRST, TL_JAX_NAME},
    {"UID", TL_KEY, TL_JAX_UID},
    {"instruction", TL_FIRST, INSTRUCTION_NAME},
    {"GFLOPS", TL_FIRST, TL_OF_GFLOPS},
    {"Kernel Time (µs)", TL_FIRST, TL_JAX_DURATION},
    {"TFLOPS/s", TL_FIRST, TL_OF_TFLOPS_RATE},
    {"Data Moved (MB)", TL_FIRST, TL_OF_MEGABYTES},
    {"FLOPS/Byte", TL_FIRST, TL_OF_INTENSITY},
    {"TB/s", TL_FIRST, TL_OF_TERABYTE_RATE},
    {"param: M", TL_FIRST, M},
    {"param: N", TL_FIRST, N},
    {"param: K", TL_FIRST, K},
    {"param: bias", TL_FIRST, BIAS},
    {"param: Type", TL_FIRST, TYPE},
    {"param: Op B", TL_FIRST, BATCH},
    {0},
};

/* Here the kernel's name comes first, so a convolution's GEMM kernel is a GEMM. */
static tl_jax_category category_of(const tl_jax_sort *sort) {
    return sort->category_of_name != TL_JAX_UNCATEGORIZED ? sort->category_of_name
                                                          : sort->category_of_instruction;
}

static tl_cell short_name(tl_jax_kernels *table, uint32_t kernel) {
    tl_cell cell = tl_jax_cell(table, kernel, TL_JAX_NAME_WITHOUT_DIGITS);
    tl_text name = table->kernels.items[kernel].sort->name;
    for (; tl_text_ends(name, "_"); name.size--)
        cell.size--;
    return cell;
}

static tl_cell tag_cell(tl_jax_kernels *table, const tl_jax_sort *sort, const char *key,
                        const char *prefix) {
    tl_arena arena = {0};
    table->text.size = 0;
    tl_put_string(&table->text, prefix);
    tl_put(&table->text, tl_tag_text(sort->tags, key, &arena));
    tl_arena_free(&arena);
    return tl_text_cell(tl_buffer_text(&table->text));
}

static tl_cell item_cell(void *context, uint32_t kernel, int field) {
    static const char *const parameters[] = {"simulation_dtype", "B", "M", "N", "K", "bias"};
    tl_jax_kernels *table = context;
    const tl_jax_sort *sort = table->kernels.items[kernel].sort;
    switch (field) {
    case CATEGORY:
        return tl_string_cell(category_of(sort) == TL_JAX_UNCATEGORIZED
                                  ? UNCATEGORIZED
                                  : tl_jax_category_name(category_of(sort)));
    case SHORT_NAME: return short_name(table, kernel);
    case INSTRUCTION: return tl_integer_cell(sort->instruction);
    case INSTRUCTION_NAME: return tag_cell(table, sort, "hlo_op", "%");
    case MODULE: return tag_cell(table, sort, "hlo_module", "");
    case BETA: return tl_cell_parse(tl_tag_find(sort->tags, "beta"));
    default:
        return field < CATEGORY ? tl_jax_cell(table, kernel, field)
                                : tl_jax_parameter(sort, parameters[field - TYPE]);
    }
}

typedef bool kernel_test(const tl_jax_kernels *table, uint32_t kernel);

static bool computes(const tl_jax_kernels *table, uint32_t kernel) {
    return tl_jax_node(table, kernel)->gpu_class != TL_CLASS_COMM;
}

static bool is_fusion(const tl_jax_kernels *table, uint32_t kernel) {
    return computes(table, kernel) &&
           category_of(table->kernels.items[kernel].sort) == TL_JAX_UNCATEGORIZED;
}

/* Only a library call has a beta. */
static bool is_library_product(const tl_jax_kernels *table, uint32_t kernel) {
    const tl_jax_sort *sort = table->kernels.items[kernel].sort;
    return sort->priced && tl_tag_find(sort->tags, "beta").data;
}

static bool is_product_of_first_gpu(const tl_jax_kernels *table, uint32_t kernel) {
    return tl_text_equal(tl_jax_stream(table, kernel)->pid, tl_jax_stream(table, 0)->pid) &&
           is_library_product(table, kernel);
}

/* NULL if the sheet is not wanted. */
static tl_sheet *summarize(tl_jax_kernels *table, const char *name, const tl_column *columns,
                           kernel_test *counts) {
    if (!tl_report_wants(table->report, name))
        return NULL;
    tl_indices kernels = {0};
    for (uint32_t kernel = 0; kernel < table->kernels.count; kernel++)
        if (counts(table, kernel))
            TL_PUSH(kernels, kernel);
    tl_sheet *sheet =
        tl_summarize(name, columns, &(tl_fields){table, item_cell}, kernels.items, kernels.count);
    TL_RELEASE(kernels);
    return sheet;
}

static void add_time_sheet(const tl_jax_kernels *table, tl_sheet *sheet, double whole_ms) {
    tl_sheet_sort(sheet, (tl_sort_key[]){{"time ms", true}, {0}});
    tl_jax_add_scaled_column(sheet, "time ms per gpu", "time ms", 1.0 / (double)table->gpus.count);
    tl_jax_add_scaled_column(sheet, "percent", "time ms", tl_ratio(100, whole_ms));
    tl_report_add(table->report, sheet);
}

static void add_categories(tl_jax_kernels *table) {
    tl_sheet *sheet = summarize(table, "gpu_events_categorized_mean", category_columns, computes);
    if (!sheet)
        return;
    bool has_rest = false;
    for (size_t row = 0; row < sheet->row_count; row++)
        has_rest |= tl_text_is(tl_cell_text(tl_sheet_get(sheet, row, 0)), UNCATEGORIZED);
    if (!has_rest) {
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "name", tl_string_cell(UNCATEGORIZED));
        tl_sheet_put(sheet, "count", tl_integer_cell(0));
        tl_sheet_put(sheet, "time ms", tl_number_cell(0));
    }
    double computation_ms = 0;
    TL_EACH(gpu, table->gpus)
        computation_ms += (double)gpu->times.compute_ns / 1e6;
    add_time_sheet(table, sheet, computation_ms);
}

static void add_fusions(tl_jax_kernels *table) {
    tl_sheet *sheet = summarize(table, "xla_grouped", fusion_columns, is_fusion);
    if (!sheet)
        return;
    double total_ms = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        total_ms += tl_number_under(sheet, row, "time ms");
    add_time_sheet(table, sheet, total_ms);
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_jax_kernels table;
    if (tl_jax_kernels_read(&table, report)) {
        tl_jax_add_averages(&table, true);
        add_categories(&table);
        add_fusions(&table);
        tl_report_add(report, summarize(&table, "gemms", product_columns, is_library_product));
        tl_report_add(report, summarize(&table, "gemms_detailed", product_kernel_columns,
                                        is_product_of_first_gpu));
    }
    tl_jax_kernels_free(&table);
}

const tl_layout tl_layout_jax_analysis = {"jax-analysis", .write = write_sheets};

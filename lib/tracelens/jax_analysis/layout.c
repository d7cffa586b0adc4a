/* The tables of TraceLens's JAX analysis script: computation by category, and the library GEMMs. */
#include "report/layout.h"

#include "report/sheets.h"
#include "tracelens/jax/fields.h"

#define UNCATEGORIZED "Uncategorized Events"

enum { TYPE, BATCH, M, N, K, BIAS };

static const char *const parameters[] = {"simulation_dtype", "B", "M", "N", "K", "bias"};

/* Here the kernel's name comes first, so a convolution's GEMM kernel is a GEMM. */
static tl_jax_category category_of(const tl_jax_variant *variant) {
    return variant->category_of_name != TL_JAX_UNCATEGORIZED ? variant->category_of_name
                                                             : variant->category_of_instruction;
}

static tl_cell category(const tl_at *at) {
    tl_jax_category found = category_of(tl_variant_at(at));
    return tl_string_cell(found == TL_JAX_UNCATEGORIZED ? UNCATEGORIZED
                                                        : tl_jax_categories[found].name);
}

static tl_cell short_name(const tl_at *at) {
    tl_cell cell = tl_jax_get_plain_name(at);
    for (tl_text name = tl_variant_at(at)->name; tl_text_ends(name, "_"); name.size--)
        cell.size--;
    return cell;
}

static tl_cell tag_cell(const tl_at *at, const char *key, const char *prefix) {
    tl_buffer *text = &tl_table_at(at)->text;
    tl_arena arena = {0};
    text->size = 0;
    tl_put_string(text, prefix);
    tl_put(text, tl_tag_text(tl_variant_at(at)->tags, key, &arena));
    tl_arena_free(&arena);
    return tl_text_cell(tl_buffer_text(text));
}

/* clang-format off */
TL_GETTER(instruction, tl_integer_cell(tl_variant_at(at)->instruction))
TL_GETTER(instruction_name, tag_cell(at, "hlo_op", "%"))
TL_GETTER(module, tag_cell(at, "hlo_module", ""))
TL_GETTER(beta, tl_cell_parse(tl_tag_find(tl_variant_at(at)->tags, "beta")))
TL_GETTER(parameter, tl_jax_parameter(tl_variant_at(at), parameters[at->argument]))

static const tl_field time_fields[] = {
    {"count",           TL_COUNT, {0},                       TL_IS_COUNT,    0,          "kernels"},
    {"time ms",         TL_SUM,   TL_GET(tl_get_event_time), TL_IS_GPU_TIME, TL_MS,      "their time"},
    {"time ms per gpu", TL_VALUE, {0},                       TL_IS_DEVICE_TIME, TL_MS,      "that over the number of GPUs"},
    {"percent",         TL_VALUE, {0},                       TL_IS_SHARE,    TL_PERCENT, "of computation_time; in xla_grouped, of the sheet's time"},
    {0},
};

static const tl_field category_fields[] = {
    {"name", TL_KEY, TL_GET(category), TL_IS_NAME, 0, "the category"},
    {TL_INCLUDE(time_fields)},
    {0},
};

static const tl_field fusion_fields[] = {
    {"short_name_grouped", TL_KEY, TL_GET(short_name), TL_IS_NAME, 0, "the kernel's name, without digits"},
    {TL_INCLUDE(time_fields)},
    {0},
};

static const tl_field gemm_fields[] = {
    {"",       TL_KEY,   TL_GET(instruction)},
    {"name",   TL_FIRST, TL_GET(instruction_name), TL_IS_NAME, 0, "the HLO instruction"},
    {"Batch",  TL_FIRST, TL_GET(parameter, BATCH), 0,          0, "products in one call"},
    {"M",      TL_FIRST, TL_GET(parameter, M),     0,          0, "as BLAS has it"},
    {"N",      TL_FIRST, TL_GET(parameter, N),     0,          0, "as BLAS has it"},
    {"K",      TL_FIRST, TL_GET(parameter, K),     0,          0, "the inner size"},
    {"Beta",   TL_FIRST, TL_GET(beta),             0,          0, "the factor of the matrix that is added"},
    {"Type",   TL_FIRST, TL_GET(parameter, TYPE),  0,          0, "of the elements"},
    {"module", TL_FIRST, TL_GET(module),           0,          0, "the HLO module"},
    {0},
};

static const tl_field gemm_kernel_fields[] = {
    {"name",             TL_VALUE, TL_GET(tl_get_event_name), TL_IS_NAME,      0,                "the kernel"},
    {"UID",              TL_KEY,   TL_GET(tl_jax_get_uid),    TL_IS_UID,       0,                "of the event"},
    {"instruction",      TL_VALUE, TL_GET(instruction_name),  TL_IS_PARENT,    0,                "the HLO instruction"},
    {"GFLOPS",           TL_VALUE, TL_GET(tl_get_gflops),     TL_IS_FLOPS,     TL_GFLOP,         "of the instruction"},
    {"Kernel Time (µs)", TL_VALUE, TL_GET(tl_get_event_time), TL_IS_GPU_TIME,  TL_US,            "of this kernel"},
    {"TFLOPS/s",         TL_VALUE, TL_GET(tl_get_flop_rate),  TL_IS_FLOP_RATE, TL_TFLOP_PER_S,   "over all the instruction's kernels"},
    {"Data Moved (MB)",  TL_VALUE, TL_GET(tl_get_mebibytes),  TL_IS_BYTES,     TL_MIB,           "by the instruction"},
    {"FLOPS/Byte",       TL_VALUE, TL_GET(tl_get_intensity),  TL_IS_INTENSITY, TL_FLOP_PER_BYTE, "of the instruction"},
    {"TB/s",             TL_VALUE, TL_GET(tl_get_byte_rate),  TL_IS_BYTE_RATE, TL_TB_PER_S,      "over all the instruction's kernels"},
    {"param: M",         TL_VALUE, TL_GET(parameter, M),      TL_IS_PARAMETER, 0,                "as BLAS has it"},
    {"param: N",         TL_VALUE, TL_GET(parameter, N),      TL_IS_PARAMETER, 0,                "as BLAS has it"},
    {"param: K",         TL_VALUE, TL_GET(parameter, K),      TL_IS_PARAMETER, 0,                "the inner size"},
    {"param: bias",      TL_VALUE, TL_GET(parameter, BIAS),   TL_IS_PARAMETER, 0,                "whether it adds a bias"},
    {"param: Type",      TL_VALUE, TL_GET(parameter, TYPE),   TL_IS_PARAMETER, 0,                "of the elements"},
    {"param: Op B",      TL_VALUE, TL_GET(parameter, BATCH),  TL_IS_PARAMETER, 0,                "products in one call"},
    {0},
};
/* clang-format on */

/* A sheet's argument: which kernels it covers. */
enum { COMPUTATION, FUSIONS, GEMMS, GEMMS_OF_FIRST_GPU };

static bool covers(int which, const tl_jax_profile *jax, uint32_t node) {
    const tl_jax_variant *variant = jax->by_node[node].variant;
    if (which == COMPUTATION || which == FUSIONS)
        return tl_node_at(jax->table.trace, node)->gpu_class != TL_CLASS_COMM &&
               (which == COMPUTATION || category_of(variant) == TL_JAX_UNCATEGORIZED);
    /* Only a library call has a beta. */
    return variant->model && tl_tag_find(variant->tags, "beta").data &&
           (which == GEMMS || tl_on_one_gpu(jax->table.trace, node, jax->table.kernels.items[0]));
}

static tl_sheet *summarize(const tl_sheet_def *def, void *context) {
    tl_jax_profile *jax = context;
    tl_indices kernels = {0};
    TL_CHOOSE_KERNELS(kernels, &jax->table, node, covers(def->argument, jax, *node));
    return tl_group_events(def, &jax->table, &kernels, 0);
}

static tl_sheet *finish_times(const tl_jax_profile *jax, tl_sheet *sheet, double whole_ms) {
    tl_sheet_sort(sheet, (tl_sort_key[]){{"time ms", true}, {0}});
    tl_jax_scale_column(sheet, "time ms per gpu", "time ms", 1.0 / (double)jax->gpus.count);
    tl_jax_scale_column(sheet, "percent", "time ms", tl_ratio(100, whole_ms));
    return sheet;
}

static tl_sheet *make_categories(const tl_sheet_def *def, void *context) {
    const tl_jax_profile *jax = context;
    tl_sheet *sheet = summarize(def, context);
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
    TL_EACH(gpu, jax->gpus)
        computation_ms += (double)gpu->times.compute_ns / 1e6;
    return finish_times(jax, sheet, computation_ms);
}

static tl_sheet *make_fusions(const tl_sheet_def *def, void *context) {
    tl_sheet *sheet = summarize(def, context);
    double total_ms = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        total_ms += tl_number_under(sheet, row, "time ms");
    return finish_times(context, sheet, total_ms);
}

/* clang-format off */
static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"gpu_events_averages", "Where a GPU's time goes, on average.", tl_time_part_fields, tl_jax_averages, .argument = true},
    &(const tl_sheet_def){"gpu_events_categorized_mean", "Computation by category.", category_fields, make_categories, .argument = COMPUTATION},
    &(const tl_sheet_def){"xla_grouped", "The kernels of no known library, by name.", fusion_fields, make_fusions, .argument = FUSIONS},
    &(const tl_sheet_def){"gemms", "The instructions that call a library's GEMM.", gemm_fields, summarize, .argument = GEMMS},
    &(const tl_sheet_def){"gemms_detailed", "Their kernels on the first GPU.", gemm_kernel_fields, summarize, .argument = GEMMS_OF_FIRST_GPU},
    NULL,
};
/* clang-format on */

static void write_sheets(tl_report *report, const void *settings) {
    tl_jax_profile jax;
    if (tl_jax_read(&jax, report, settings))
        tl_write_event_sheets(&jax.table, sheets, 0);
    tl_jax_free(&jax);
}

const tl_layout tl_layout_jax_analysis = {"jax-analysis", .sheets = sheets, .write = write_sheets};

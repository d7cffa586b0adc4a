/* TraceLens's JAX report. */
#include "report/layout.h"

#include "report/sheets.h"
#include "stream/warning.h"
#include "table/literal.h"
#include "tracelens/jax/fields.h"
#include "tracelens/jax/models.h"

/* The argument of a sheet of kernels, which is also its features. */
enum { ONLY_XLA = 1 << 0 };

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

/* Below the launch of a graph, an op stands between it and its kernels. */
static tl_cell launch_latency(const tl_at *at) {
    const tl_trace *trace = tl_trace_at(at);
    const tl_node *kernel = tl_node_at(trace, at->index);
    uint32_t above = kernel->parent;
    if (above != TL_NONE && tl_node_at(trace, above)->kind != TL_KIND_API)
        above = tl_node_at(trace, above)->parent;
    bool launched = above != TL_NONE && tl_node_at(trace, above)->kind == TL_KIND_API;
    return launched ? tl_time_cell(kernel->start_ns - tl_node_at(trace, above)->start_ns)
                    : TL_EMPTY;
}

static tl_cell input_bytes(const tl_at *at) {
    double bytes = tl_variant_at(at)->input_bytes;
    return fabs(bytes) < 0x1p63 ? tl_integer_cell((int64_t)bytes) : tl_number_cell(bytes);
}

static tl_cell categories(const tl_at *at) {
    static const tl_jax_category alphabetical[] = {
        TL_JAX_COMMUNICATION,      TL_JAX_CONVOLUTION,   TL_JAX_ATTENTION_BACKWARD,
        TL_JAX_ATTENTION_FORWARD,  TL_JAX_ATTENTION_V3,  TL_JAX_GEMM,
        TL_JAX_TRANSFORMER_ENGINE, TL_JAX_UNCATEGORIZED,
    };
    tl_event_table *table = at->context;
    bool seen[TL_JAX_UNCATEGORIZED + 1] = {0};
    TL_EACH(node, at->group)
        seen[table->rows[*node].category] = true;
    table->text.size = 0;
    tl_put_char(&table->text, '[');
    for (size_t i = 0; i < TL_COUNT_OF(alphabetical); i++) {
        if (seen[alphabetical[i]]) {
            tl_put_python_comma(&table->text);
            tl_put_python_string(&table->text, tl_text_of(tl_jax_categories[alphabetical[i]].name));
        }
    }
    tl_put_char(&table->text, ']');
    return tl_literal_cell(tl_buffer_text(&table->text));
}

/* clang-format off */
TL_GETTER(pid, tl_cell_parse(tl_node_thread(tl_trace_at(at), at->index)->pid))
TL_GETTER(tid, tl_cell_parse(tl_node_thread(tl_trace_at(at), at->index)->tid))
TL_GETTER(strides, ((void)at, tl_literal_cell(TL_TEXT("()"))))
TL_GETTER(values, tl_literal_cell(tl_variant_at(at)->concrete_inputs))

#define TIME TL_GET(tl_get_event_time)
#define NAME     {"name",            TL_KEY,   TL_GET(tl_get_event_name),     TL_IS_NAME,     0,     "the kernel"}
#define CATEGORY {"op category",     TL_KEY,   TL_GET(tl_get_event_category), TL_IS_CATEGORY, 0,     "by the instruction and the kernel's name"}
#define PER_GPU  {"time ms per gpu", TL_VALUE, {0},                           TL_IS_DEVICE_TIME, TL_MS, "the time over the number of GPUs"}

static const tl_field timeline_fields[] = {
    {TL_INCLUDE(tl_time_part_fields)},
    {"gpu_pid", TL_KEY, {0}, TL_IS_DEVICE, 0, "the GPU's number, plus one"},
    {0},
};

static const tl_field input_fields[] = {
    {"Input Dims",      TL_KEY, TL_GET(tl_jax_get_dims),  TL_IS_SHAPES,  0, "of the instruction's operands"},
    {"Input type",      TL_KEY, TL_GET(tl_jax_get_types), TL_IS_TYPES,   0, "of the same"},
    {"Input Strides",   TL_KEY, TL_GET(strides),          TL_IS_STRIDES, 0, "always ()"},
    {"Concrete Inputs", TL_KEY, TL_GET(values),           TL_IS_VALUES,  0, "the shape of attention's bias"},
    {0},
};

static const tl_field kernel_fields[] = {
    NAME,
    {"UID",                       TL_VALUE, TL_GET(tl_jax_get_uid), TL_IS_UID,          0,        "of the event"},
    CATEGORY,
    {TL_DIRECT_TIME,              TL_VALUE, TIME,                   TL_IS_GPU_TIME,     TL_US,    "its duration"},
    {TL_SUBTREE_TIME,             TL_VALUE, TIME,                   TL_IS_SUBTREE_TIME, TL_US,    "the same"},
    {"direct_kernel_count",       TL_VALUE, TL_GET(tl_get_one),     0,                  0,        "always 1"},
    {"pid",                       TL_VALUE, TL_GET(pid),            TL_IS_ID,           0,        "the GPU's number, plus one"},
    {"tid",                       TL_VALUE, TL_GET(tid),            TL_IS_ID,           0,        "the stream"},
    {TL_INCLUDE(input_fields)},
    {"kernel_details",            TL_VALUE, TL_GET(tl_jax_get_details, TL_DETAILS_OF_ONE), TL_IS_KERNELS, 0, "with its operands and HLO metadata"},
    {"GPU_kernel_launch_latency", TL_VALUE, TL_GET(launch_latency), 0,                  TL_US,    "from the launch's start to the kernel's"},
    {"total_input_bytes",         TL_VALUE, TL_GET(input_bytes),    TL_IS_BYTES,        TL_BYTES, "of the operands", ONLY_XLA},
    {0},
};

static const tl_field total_fields[] = {
    {TL_DIRECT_TIME "_sum",  TL_SUM,   TIME,                   TL_IS_GPU_TIME,     TL_US, "of all launches"},
    {TL_SUBTREE_TIME "_sum", TL_SUM,   TIME,                   TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {TL_DIRECT_TIME "_ms",   TL_SUM,   TIME,                   TL_IS_GPU_TIME,     TL_MS, "the same"},
    {TL_SUBTREE_TIME "_ms",  TL_SUM,   TIME,                   TL_IS_SUBTREE_TIME, TL_MS, "the same"},
    {"Count",                TL_COUNT, {0},                    TL_IS_COUNT,        0,     "launches"},
    {"Categories",           TL_VALUE, TL_GET_ROW(categories), TL_IS_CATEGORY,     0,     "of those launches"},
    {TL_INCLUDE(tl_event_share_fields)},
    PER_GPU,
    {0},
};

static const tl_field name_fields[] = {NAME, {TL_INCLUDE(total_fields)}, {0}};

static const tl_field xla_fields[] = {
    {"name", TL_KEY, TL_GET(tl_jax_get_plain_name), TL_IS_NAME, 0, "the kernel's, without digits"},
    {TL_INCLUDE(total_fields)},
    {0},
};

static const tl_field category_fields[] = {
    CATEGORY,
    {"Count",              TL_COUNT, {0},  TL_IS_COUNT,    0,     "launches"},
    {TL_DIRECT_TIME "_ms", TL_SUM,   TIME, TL_IS_GPU_TIME, TL_MS, "their time"},
    {TL_INCLUDE(tl_event_share_fields)},
    PER_GPU,
    {0},
};

static const tl_field argument_fields[] = {
    NAME,
    CATEGORY,
    {TL_INCLUDE(input_fields)},
    {"operation_count",           TL_COUNT,    {0},  TL_IS_COUNT,        0,     "launches"},
    {TL_DIRECT_TIME "_mean",      TL_MEAN,     TIME, TL_IS_GPU_TIME,     TL_US, "of one launch"},
    {TL_SUBTREE_TIME "_mean",     TL_MEAN,     TIME, TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {TL_DIRECT_TIME "_median",    TL_MEDIAN,   TIME, TL_IS_GPU_TIME,     TL_US, "of one launch"},
    {TL_SUBTREE_TIME "_median",   TL_MEDIAN,   TIME, TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {TL_DIRECT_TIME "_std",       TL_STD,      TIME, TL_IS_GPU_TIME,     TL_US, "of one launch"},
    {TL_SUBTREE_TIME "_std",      TL_STD,      TIME, TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {TL_DIRECT_TIME "_min",       TL_LEAST,    TIME, TL_IS_GPU_TIME,     TL_US, "of one launch"},
    {TL_SUBTREE_TIME "_min",      TL_LEAST,    TIME, TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {TL_DIRECT_TIME "_max",       TL_GREATEST, TIME, TL_IS_GPU_TIME,     TL_US, "of one launch"},
    {TL_SUBTREE_TIME "_max",      TL_GREATEST, TIME, TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {TL_DIRECT_TIME "_sum",       TL_SUM,      TIME, TL_IS_GPU_TIME,     TL_US, "of all launches"},
    {TL_SUBTREE_TIME "_sum",      TL_SUM,      TIME, TL_IS_SUBTREE_TIME, TL_US, "the same"},
    {"ex_UID",                    TL_FIRST,    TL_GET(tl_jax_get_uid), TL_IS_UID, 0, "of one of them"},
    {"kernel_details_summary",    TL_VALUE,    TL_GET_ROW(tl_jax_get_details, TL_DETAILS_OF_ROW), TL_IS_KERNELS, 0, "with its operands, HLO metadata and durations"},
    {TL_INCLUDE(tl_event_share_fields)},
    {0},
};
/* clang-format on */

static tl_sheet *make_timeline(const tl_sheet_def *def, void *context) {
    const tl_jax_profile *jax = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    TL_EACH(gpu, jax->gpus) {
        size_t row = sheet->row_count;
        tl_put_timeline_rows(sheet, gpu->times);
        for (; row < sheet->row_count; row++)
            tl_sheet_set(sheet, row, tl_sheet_find(sheet, "gpu_pid"), tl_cell_parse(gpu->pid));
    }
    return sheet;
}

static bool has_keyword(const tl_jax_variant *variant, tl_words keywords) {
    TL_EACH(keyword, keywords)
        if (variant->metadata.data && tl_text_has(variant->metadata, *keyword))
            return true;
    return !keywords.count;
}

static tl_indices choose_kernels(const tl_sheet_def *def, const tl_jax_profile *jax) {
    const jax_settings *settings = jax->settings;
    tl_indices kernels = {0};
    TL_CHOOSE_KERNELS(
        kernels, &jax->table, node,
        (def->argument != ONLY_XLA || jax->table.rows[*node].category == TL_JAX_UNCATEGORIZED) &&
            has_keyword(jax->by_node[*node].variant, settings->keywords));
    return kernels;
}

static tl_sheet *make_summary(const tl_sheet_def *def, void *context) {
    tl_jax_profile *jax = context;
    tl_indices kernels = choose_kernels(def, jax);
    size_t gpu_count = 0;
    for (size_t i = 0; i < kernels.count; i++)
        gpu_count += !i || !tl_on_one_gpu(jax->table.trace, kernels.items[i], kernels.items[i - 1]);
    tl_sheet *sheet = tl_group_events(def, &jax->table, &kernels, 0);
    tl_jax_rank_rows(def, sheet);
    if (tl_sheet_find(sheet, "time ms per gpu") != TL_NONE)
        tl_jax_scale_column(sheet, "time ms per gpu", TL_DIRECT_TIME "_ms",
                            tl_ratio(1, (double)gpu_count));
    return sheet;
}

static tl_sheet *stream_kernels(const tl_sheet_def *def, void *context) {
    tl_jax_profile *jax = context;
    tl_indices kernels = choose_kernels(def, jax);
    tl_items items = tl_event_items(&jax->table, &kernels);
    items.features = (unsigned)def->argument;
    tl_writer_stream(&jax->table.report->writer, def, &items, NULL);
    TL_RELEASE(kernels);
    return NULL;
}

/* clang-format off */
#define MODEL_SHEET(name, what, category) \
    &(const tl_sheet_def){name, what " kernels by name and parameters.", tl_jax_model_fields, tl_jax_model_sheet, .argument = (category)}

static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"gpu_timeline", "Where each GPU's time goes.", timeline_fields, make_timeline},
    &(const tl_sheet_def){"gpu_events_averages", "The mean of that over the GPUs.", tl_time_part_fields, tl_jax_averages},
    &(const tl_sheet_def){"kernel_launchers", "Every kernel.", kernel_fields, stream_kernels},
    &(const tl_sheet_def){"kernel_launchers_summary", "Kernels by name.", name_fields, make_summary, TL_DIRECT_TIME "_sum"},
    &(const tl_sheet_def){"kernel_launchers_summary_by_category", "Kernels by category.", category_fields, make_summary, TL_DIRECT_TIME "_ms"},
    &(const tl_sheet_def){"kernel_launchers_unique_args", "Kernels by name and inputs.", argument_fields, make_summary, TL_DIRECT_TIME "_sum"},
    &(const tl_sheet_def){"df_xla_perf", "Every kernel of no known library.", kernel_fields, stream_kernels, .argument = ONLY_XLA},
    &(const tl_sheet_def){"xla_summary", "Those kernels by name.", xla_fields, make_summary, TL_DIRECT_TIME "_sum", .argument = ONLY_XLA},
    MODEL_SHEET("op_gemm", "GEMM", TL_JAX_GEMM),
    MODEL_SHEET("op_fa_bwd", "Backward attention", TL_JAX_ATTENTION_BACKWARD),
    MODEL_SHEET("op_fa_fwd", "Forward attention", TL_JAX_ATTENTION_FORWARD),
    MODEL_SHEET("op_fa_v3", "FlashAttention 3", TL_JAX_ATTENTION_V3),
    MODEL_SHEET("op_conv", "Convolution", TL_JAX_CONVOLUTION),
    MODEL_SHEET("op_te", "Transformer Engine", TL_JAX_TRANSFORMER_ENGINE),
    NULL,
};
/* clang-format on */

static void check_keywords(const tl_jax_profile *jax, tl_words keywords) {
    static const tl_warning_type unmatched = {
        "keywords",
        "no kernel's metadata has any of the keywords, so the kernel sheets are left out", NULL,
        "take keywords from the metadata in kernel_launchers; case matters"};
    TL_EACH(variant, jax->known.variants)
        if (has_keyword(*variant, keywords))
            return;
    if (keywords.count)
        tl_warn(&jax->table.report->output->buffer, jax->table.trace->rank, TL_ABSENT,
                &(tl_warning){.type = &unmatched, .count = 1});
}

static void write_sheets(tl_report *report, const void *context) {
    const jax_settings *settings = context;
    tl_jax_profile jax;
    if (tl_jax_read(&jax, report, settings)) {
        check_keywords(&jax, settings->keywords);
        tl_write_event_sheets(&jax.table, sheets, 0);
    }
    tl_jax_free(&jax);
}

const tl_layout tl_layout_jax = {
    .name = "jax",
    .title = "With --layout jax",
    .options = options,
    .settings_size = sizeof(jax_settings),
    .sheets = sheets,
    .write = write_sheets,
};

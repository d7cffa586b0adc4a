/* The sheets op_*: for each category, the kernels that have a model, by name and parameters. */
#include "report/op_sheet.h"
#include "tracelens/jax/fields.h"

static const char *const sheet_names[] = {
    [TL_JAX_GEMM] = "op_gemm",
    [TL_JAX_ATTENTION_BACKWARD] = "op_fa_bwd",
    [TL_JAX_ATTENTION_FORWARD] = "op_fa_fwd",
    [TL_JAX_ATTENTION_V3] = "op_fa_v3",
    [TL_JAX_CONVOLUTION] = "op_conv",
    [TL_JAX_TRANSFORMER_ENGINE] = "op_te",
};

/* These follow the name and the parameters. */
static const tl_column figure_columns[] = {
    TL_WORK_COLUMNS,
    {"process_name_first", TL_FIRST, TL_JAX_UNKNOWN},
    {"process_label_first", TL_FIRST, TL_JAX_UNKNOWN},
    {"thread_name_first", TL_FIRST, TL_JAX_THREAD_NAME},
    TL_SIMULATOR_COLUMNS,
    {"kernel_details__summarize_kernel_stats", TL_CUSTOM, TL_JAX_KERNEL_SUMMARY},
    {"Input Dims_first", TL_FIRST, TL_JAX_DIMS},
    {"Input type_first", TL_FIRST, TL_JAX_TYPES},
    {"Kernel Time (µs)", TL_STATS, TL_JAX_DURATION},
    {"Kernel Time (µs)_sum", TL_SUM, TL_JAX_DURATION},
    {"name_count", TL_COUNT},
    {"UID_first", TL_FIRST, TL_JAX_UID},
    {0},
};

/* Field TL_JAX_FIELD_COUNT + i is parameter i. */
typedef struct {
    tl_jax_kernels *table;
    tl_strings parameters;
    bool has_transposition;
    unsigned features;
} model_reader;

static tl_cell item_cell(void *context, uint32_t kernel, int field) {
    model_reader *reader = context;
    if (field < TL_JAX_FIELD_COUNT)
        return tl_jax_cell(reader->table, kernel, field);
    tl_text name = tl_string(&reader->parameters, (tl_id)(field - TL_JAX_FIELD_COUNT));
    return tl_jax_parameter(reader->table->kernels.items[kernel].sort, name.data);
}

static tl_cell group_cell(void *context, const uint32_t *kernels, size_t count, int field) {
    return tl_jax_group_cell(((model_reader *)context)->table, kernels, count, field);
}

static void note_columns(model_reader *reader, const tl_jax_sort *sort) {
    const tl_cost *cost = &sort->priced->cost;
    for (size_t i = 0; i < cost->parameter_count; i++)
        if (cost->parameters[i].value.kind != TL_CELL_EMPTY)
            tl_intern(&reader->parameters, cost->parameters[i].name);
    reader->has_transposition |= sort->transposition.kind != TL_CELL_EMPTY;
    if (!isnan(tl_costs_simulate(&reader->table->report->costs, sort->priced, false)))
        reader->features |= TL_IF_SIMULATED;
}

static tl_sheet *summarize(model_reader *reader, const char *name, const tl_indices *kernels) {
    TL_VECTOR(tl_column) columns = {0};
    TL_PUSH(columns, (tl_column){"name", TL_KEY, TL_JAX_NAME});
    int field = TL_JAX_FIELD_COUNT;
    TL_EACH(parameter, reader->parameters.texts)
        TL_PUSH(
            columns,
            (tl_column){tl_arena_format(&reader->table->arena, "param: %s", parameter->data).data,
                        TL_KEY, field++});
    if (reader->has_transposition)
        TL_PUSH(columns, (tl_column){"param: transpose", TL_KEY, TL_JAX_TRANSPOSITION});
    for (size_t i = 0; i < TL_COUNT_OF(figure_columns); i++)
        TL_PUSH(columns, figure_columns[i]);
    tl_fields fields = {reader, item_cell, group_cell, reader->features};
    tl_sheet *sheet = tl_summarize(name, columns.items, &fields, kernels->items, kernels->count);
    tl_sheet_sort(sheet, (tl_sort_key[]){{"Kernel Time (µs)_sum", true}, {"UID_first"}, {0}});
    TL_RELEASE(columns);
    return sheet;
}

static void add_model_sheet(tl_jax_kernels *table, tl_jax_category category) {
    model_reader reader = {.table = table};
    tl_indices kernels = {0};
    TL_EACH(sort, table->sorts)
        if ((*sort)->category == category && (*sort)->priced)
            note_columns(&reader, *sort);
    for (uint32_t i = 0; i < table->kernels.count; i++)
        if (table->kernels.items[i].sort->category == category &&
            table->kernels.items[i].sort->priced)
            TL_PUSH(kernels, i);
    tl_report_add(table->report, summarize(&reader, sheet_names[category], &kernels));
    TL_RELEASE(kernels);
    tl_strings_free(&reader.parameters);
}

void tl_jax_add_model_sheets(tl_jax_kernels *table) {
    for (tl_jax_category category = 0; category < TL_COUNT_OF(sheet_names); category++)
        if (tl_report_wants(table->report, sheet_names[category]))
            add_model_sheet(table, category);
}

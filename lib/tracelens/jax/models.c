#include "tracelens/jax/models.h"

#include "tracelens/jax/fields.h"

enum { IF_TRANSPOSED = TL_IF_SIMULATED << 1 };

static tl_cell parameter_name(const tl_at *at) {
    const tl_strings *names = &((const tl_jax_profile *)at->context)->parameters;
    return at->repeat < tl_strings_count(names) ? tl_text_cell(tl_string(names, at->repeat))
                                                : TL_EMPTY;
}

static tl_cell thread_name(const tl_at *at) {
    tl_text name = tl_node_thread(tl_trace_at(at), at->index)->name;
    return tl_text_cell(name.data ? name : TL_TEXT("Unknown"));
}

/* clang-format off */
TL_GETTER(parameter, tl_jax_parameter(tl_variant_at(at), parameter_name(at).data))
TL_GETTER(transposition, tl_variant_at(at)->transposition)
TL_GETTER(unknown, ((void)at, tl_string_cell("Unknown")))

const tl_field tl_jax_model_fields[] = {
    {"name",                 TL_KEY,   TL_GET(tl_get_event_name), TL_IS_NAME,      0,     "the kernel"},
    {"param: *",             TL_KEY,   TL_GET(parameter),         TL_IS_PARAMETER, 0,     "a parameter of the model", .names = parameter_name},
    {"param: transpose",     TL_KEY,   TL_GET(transposition),     TL_IS_PARAMETER, 0,     "which operands are transposed", IF_TRANSPOSED},
    {TL_INCLUDE(tl_work_fields)},
    {"process_name_first",   TL_FIRST, TL_GET(unknown),           TL_IS_DETAIL,    0,     "always Unknown"},
    {"process_label_first",  TL_FIRST, TL_GET(unknown),           TL_IS_DETAIL,    0,     "always Unknown"},
    {"thread_name_first",    TL_FIRST, TL_GET(thread_name),       TL_IS_DETAIL,    0,     "the stream's name"},
    {TL_INCLUDE(tl_simulator_fields)},
    {"kernel_details__summarize_kernel_stats", TL_VALUE, TL_GET_ROW(tl_jax_get_details, TL_DURATIONS_OF_ROW), TL_IS_KERNELS, 0, "the kernel and its durations"},
    {"Input Dims_first",     TL_FIRST, TL_GET(tl_jax_get_dims),   TL_IS_SHAPES,    0,     "of the operands"},
    {"Input type_first",     TL_FIRST, TL_GET(tl_jax_get_types),  TL_IS_TYPES,     0,     "of the operands"},
    {"Kernel Time (µs)",     TL_STATS, TL_GET(tl_get_event_time), TL_IS_GPU_TIME,  TL_US, "of one launch"},
    {"Kernel Time (µs)_sum", TL_SUM,   TL_GET(tl_get_event_time), TL_IS_GPU_TIME,  TL_US, "of all launches"},
    {"name_count",           TL_COUNT, {0},                       TL_IS_COUNT,     0,     "launches"},
    {"UID_first",            TL_FIRST, TL_GET(tl_jax_get_uid),    TL_IS_UID,       0,     "of one of them"},
    {0},
};
/* clang-format on */

static bool is_listed(const tl_sheet_def *def, const tl_jax_variant *variant) {
    return variant->model && variant->category == (tl_jax_category)def->argument;
}

/* Notes the names of the variant's parameters, and gives the features that it brings. */
static unsigned note_columns(tl_jax_profile *jax, const tl_jax_variant *variant) {
    const tl_cost *cost = &variant->model->cost;
    for (size_t i = 0; i < cost->parameter_count; i++)
        if (cost->parameters[i].value.kind != TL_CELL_EMPTY)
            tl_intern(&jax->parameters, cost->parameters[i].name);
    bool simulated = !isnan(tl_costs_simulate(&jax->table.report->costs, variant->model, false));
    return (simulated ? TL_IF_SIMULATED : 0) |
           (variant->transposition.kind != TL_CELL_EMPTY ? IF_TRANSPOSED : 0);
}

tl_sheet *tl_jax_model_sheet(const tl_sheet_def *def, void *context) {
    tl_jax_profile *jax = context;
    unsigned features = 0;
    TL_EACH(variant, jax->known.variants)
        if (is_listed(def, *variant))
            features |= note_columns(jax, *variant);
    tl_indices kernels = {0};
    TL_CHOOSE_KERNELS(kernels, &jax->table, node, is_listed(def, jax->by_node[*node].variant));
    tl_sheet *sheet = tl_group_events(def, &jax->table, &kernels, features);
    tl_sheet_sort(sheet, (tl_sort_key[]){{"Kernel Time (µs)_sum", true}, {"UID_first"}, {0}});
    tl_strings_free(&jax->parameters);
    jax->parameters = (tl_strings){0};
    return sheet;
}

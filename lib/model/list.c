#include "model/list.h"

#include "model/gpu.h"
#include "model/model.h"
#include "model/ops.h"
#include "table/writer.h"

typedef struct {
    const char *name, *model, *category, *family;
} op_row;

/* The context is the specs that any GPU has a rate for. */
static tl_cell rate_name(const tl_at *at) {
    const tl_strings *specs = at->context;
    return at->repeat < tl_strings_count(specs) ? tl_text_cell(tl_string(specs, at->repeat))
                                                : TL_EMPTY;
}

static tl_cell rate(const tl_at *at) {
    for (const tl_rate *each = tl_built_in_gpus[at->index].rates; each->spec; each++)
        if (each->tflops > 0 && tl_text_is(tl_string(at->context, at->repeat), each->spec))
            return tl_number_cell(each->tflops);
    return TL_EMPTY;
}

/* clang-format off */
TL_GETTER(units, tl_integer_cell((int64_t)tl_built_in_gpus[at->index].units))
TL_GETTER(bandwidth, tl_integer_cell((int64_t)tl_built_in_gpus[at->index].bandwidth_gbps))

static const tl_field op_fields[] = {
    {"name",     TL_KEY,   TL_MEMBER(op_row, name),     TL_IS_NAME,     0, "the op, or a pattern of ops"},
    {"model",    TL_VALUE, TL_MEMBER(op_row, model),    0,              0, "what gives its FLOPs and bytes"},
    {"category", TL_VALUE, TL_MEMBER(op_row, category), TL_IS_CATEGORY, 0, "in the op sheets"},
    {"family",   TL_VALUE, TL_MEMBER(op_row, family),   0,              0, "its roofline sheet"},
    {0},
};

static const tl_field gpu_fields[] = {
    {"name",        TL_KEY,   TL_MEMBER(tl_gpu, name),  TL_IS_NAME,      0,              "the GPU"},
    {"basis",       TL_VALUE, TL_MEMBER(tl_gpu, basis), 0,               0,              "where its figures come from"},
    {"num_cus",     TL_VALUE, TL_GET(units),            0,               0,              "compute units"},
    {"mem_bw_gbps", TL_VALUE, TL_GET(bandwidth),        TL_IS_BYTE_RATE, TL_GB_PER_S,    "of its memory"},
    {"*",           TL_VALUE, TL_GET(rate),             TL_IS_FLOP_RATE, TL_TFLOP_PER_S, "for a compute spec, such as matrix_bf16", .names = rate_name},
    {"source",      TL_VALUE, TL_MEMBER(tl_gpu, source), 0,              0,              "who published its rates"},
    {0},
};
/* clang-format on */

/* `model` may be NULL. */
static void add_op(tl_sheet *sheet, const char *name, const tl_model *model, const char *category) {
    op_row row = model ? (op_row){name, model->name, model->category, model->family}
                       : (op_row){name, .category = category};
    tl_add_row(sheet, op_fields, &row);
}

static void add_modelled(tl_sheet *sheet, const tl_op_table *table) {
    for (const tl_op_row *row = table->rows; row < table->rows + table->count; row++)
        add_op(sheet, row->name, tl_model_named(tl_text_of(row->value)), NULL);
}

static tl_sheet *make_ops(const tl_sheet_def *def, void *context) {
    tl_op_set set = *(const tl_op_set *)context;
    tl_sheet *sheet = tl_empty_sheet(def);
    add_modelled(sheet, &tl_shared_ops);
    add_op(sheet, "triton_poi_*", tl_triton_models, NULL);
    add_op(sheet, "triton_red_*", tl_triton_models, NULL);
    add_op(sheet, "triton_per_*", tl_triton_models, NULL);
    if (set == TL_OPS_ALL) {
        add_modelled(sheet, &tl_further_ops);
        add_modelled(sheet, &tl_composite_ops);
        add_op(sheet, "aten::_foreach_*", tl_model_named(TL_TEXT("foreach")), NULL);
    }
    for (size_t i = 0; i < tl_categorised_ops.count; i++) {
        const tl_op_row *row = &tl_categorised_ops.rows[i];
        if (!tl_op_may_have_model(tl_text_of(row->name), TL_ABSENT, set))
            add_op(sheet, row->name, NULL, row->value);
    }
    tl_sheet_sort(sheet, (const tl_sort_key[]){{"name"}, {0}});
    return sheet;
}

static tl_sheet *make_gpus(const tl_sheet_def *def, void *context) {
    (void)context;
    tl_strings specs = {0};
    tl_items gpus = {&specs, tl_built_in_gpus, sizeof(tl_gpu)};
    for (const tl_gpu *gpu = tl_built_in_gpus; gpu->name; gpu++, gpus.count++)
        for (const tl_rate *each = gpu->rates; each->spec; each++)
            tl_intern(&specs, tl_text_of(each->spec));
    tl_sheet *sheet = tl_list_sheet(def, &gpus);
    tl_strings_free(&specs);
    return sheet;
}

const tl_sheet_def *const tl_model_list_sheets[] = {
    &(const tl_sheet_def){"ops", "The ops that tl knows.", op_fields, make_ops},
    &(const tl_sheet_def){"gpus", "The built-in GPUs and their limits.", gpu_fields, make_gpus},
    NULL,
};

bool tl_list_models(tl_op_set set, tl_words sheets, tl_output *output, tl_error *error) {
    if (!tl_check_sheet_names(sheets, tl_model_list_sheets, error))
        return false;
    tl_writer writer = {sheets, output, error, .top = -1};
    tl_writer_begin(&writer, 0, NULL);
    tl_writer_run(&writer, tl_model_list_sheets, &set);
    return tl_writer_end(&writer);
}

#include "model/list.h"

#include "model/gpu.h"
#include "model/model.h"
#include "model/ops.h"
#include "table/sheet.h"

/* `model` may be NULL. */
static void add_op(tl_sheet *sheet, const char *name, const tl_model *model, const char *category) {
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "name", tl_string_cell(name));
    tl_sheet_put(sheet, "model", tl_string_cell(model ? model->name : NULL));
    tl_sheet_put(sheet, "category", tl_string_cell(model ? model->category : category));
    tl_sheet_put(sheet, "family", tl_string_cell(model ? model->family : NULL));
}

static void add_modelled(tl_sheet *sheet, const tl_op_table *table) {
    for (const tl_op_row *row = table->rows; row < table->rows + table->count; row++)
        add_op(sheet, row->name, tl_model_named(tl_text_of(row->value)), NULL);
}

static tl_sheet *op_sheet(tl_op_set set) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("ops"));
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

static tl_sheet *gpu_sheet(void) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("gpus"));
    for (const tl_gpu *gpu = tl_built_in_gpus; gpu->name; gpu++) {
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "name", tl_string_cell(gpu->name));
        tl_sheet_put(sheet, "basis", tl_string_cell(gpu->basis));
        tl_sheet_put(sheet, "num_cus", tl_integer_cell((int64_t)gpu->units));
        tl_sheet_put(sheet, "mem_bw_gbps", tl_integer_cell((int64_t)gpu->bandwidth_gbps));
        for (const tl_rate *rate = gpu->rates; rate->spec; rate++)
            tl_sheet_put(sheet, rate->spec, tl_number_cell(rate->tflops > 0 ? rate->tflops : NAN));
    }
    return sheet;
}

bool tl_list_models(tl_op_set set, tl_output *output, tl_error *error) {
    tl_sheet *sheets[] = {op_sheet(set), gpu_sheet()};
    tl_put_begin(&output->buffer, 0);
    for (size_t i = 0; i < TL_COUNT_OF(sheets); i++) {
        tl_sheet_write(sheets[i], output, error);
        tl_sheet_free(sheets[i]);
    }
    tl_put_end(&output->buffer);
    return !error->failed;
}

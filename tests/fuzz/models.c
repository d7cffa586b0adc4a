/* The first byte picks a model. The rest are an op's tags, and also its name and its kernel's. */
#include "fuzz.h"
#include "model/model.h"
#include "model/tagged.h"

static const tl_model *model_at(size_t place) {
    for (const tl_model *const *table = tl_model_tables; *table; table++)
        for (const tl_model *model = *table; model->name; model++)
            if (place-- == 0)
                return model;
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const tl_model *model = size ? model_at(data[0]) : NULL;
    tl_text text = tl_text_after((tl_text){(const char *)data, size}, 1);
    tl_buffer tags = {0};
    if (model)
        tl_put_format(&tags, "model=%s\t", model->name);
    tl_put(&tags, text);
    tl_arena arena = {0};
    tl_cost cost =
        tl_op_cost(&(tl_op){text, tl_buffer_text(&tags), text, text, text}, TL_OPS_ALL, &arena);
    tl_tiling tiling;
    tl_gemm_tiling(&cost, text, 304, &tiling);
    tl_buffer written = {0};
    tl_put_cost_tags(&written, &cost, TL_ABSENT);
    tl_buffer_free(&written);
    tl_buffer_free(&tags);
    tl_arena_free(&arena);
    return 0;
}

/* Reductions and scans. */
#include "model/model.h"

typedef enum {
    OVER_LIST,    /* the dimensions are a list, and anything else means all */
    OVER_ONE,     /* one integer; or a second tensor, which makes the op elementwise */
    OVER_EITHER,  /* a list or one integer */
    OVER_NOTHING, /* a scan */
} extent;

typedef struct {
    extent over;
    int dimensions;
    double output_width; /* 0 for that of the input */
} recipe;

static double output_elements(tl_call *call, const recipe *how) {
    tl_shape input = tl_shape_of(call, 0);
    if (how->over == OVER_NOTHING)
        return tl_elements(input);
    if (how->over == OVER_ONE && tl_has(call, 1))
        return fmax(tl_elements(input), tl_count(call, 1));
    tl_text value = tl_optional_value(call, how->dimensions);
    /* A lone scalar after the input is a dtype: a dimension comes with keepdim. */
    bool is_one = value.size && tl_is_scalar(call, how->dimensions) &&
                  (how->over == OVER_ONE || (how->over == OVER_EITHER && call->recorded_count > 2));
    bool given = tl_text_starts(value, "[") ? how->over != OVER_ONE : is_one;
    tl_shape reduced = given ? tl_numbers(call, how->dimensions) : (tl_shape){0};
    if (!call->has_values && call->argument_count > how->dimensions)
        tl_assume(call, 1);
    tl_shape output = tl_copy_shape(call, input);
    for (int i = 0; i < reduced.rank; i++)
        output.sizes[tl_axis(call, input, reduced.sizes[i])] = 1;
    return reduced.rank ? tl_elements(output) : 1;
}

static tl_text reduction_of(const recipe *how, tl_text name) {
    static const char *const reductions[] = {"mean", "max", "min", "norm"};
    if (how->over == OVER_EITHER && tl_text_starts(name, "aten::"))
        return tl_text_after(name, strlen("aten::"));
    for (size_t i = 0; i < TL_COUNT_OF(reductions); i++)
        if (tl_text_has(name, reductions[i]))
            return tl_text_of(reductions[i]);
    return TL_TEXT("sum");
}

/* TraceLens lists a reduction that has no shapes, with zero work; here it is unknown. */
static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    bool shapeless = !call->argument_count && call->set == TL_OPS_TRACELENS;
    tl_text type = shapeless ? TL_ABSENT : tl_type(call, 0);
    double inputs = shapeless ? 0 : tl_count(call, 0);
    double outputs = shapeless ? 0 : output_elements(call, how);
    double width = tl_type_width(type);
    tl_vector_work(call, type, inputs,
                   inputs * width + outputs * (how->output_width > 0 ? how->output_width : width));
    tl_backward_work(call, NULL, call->cost.work);
    tl_note_size(call, "num_input_elems", inputs);
    tl_note_size(call, "num_output_elems", outputs);
    TL_NOTE_TYPES(call, "dtype_in_out", type, TL_ABSENT);
    if (!shapeless)
        tl_note_text(call, "reduce_type", reduction_of(how, call->op->name));
}

#define REDUCE(name, ...) TL_MODEL(name, "reduce", "Reduce", evaluate, recipe, __VA_ARGS__)

const tl_model tl_reduce_models[] = {
    REDUCE("reduce", OVER_LIST, 1),
    REDUCE("reduce_norm", OVER_LIST, 2),
    REDUCE("reduce_extreme", OVER_ONE, 1),
    REDUCE("reduce_product", OVER_EITHER, 1),
    REDUCE("reduce_index", OVER_EITHER, 1, .output_width = TL_INDEX_WIDTH),
    REDUCE("reduce_flag", OVER_EITHER, 1, .output_width = TL_FLAG_WIDTH),
    REDUCE("scan", OVER_NOTHING, 1),
    {0},
};

/* Gated activations. */
#include "model/model.h"

/* The input is argument 1, and twice as wide as the output. */
typedef struct {
    double flops; /* of an element */
    int output;
} recipe;

static void gated(tl_call *call, const void *data) {
    const recipe *how = data;
    double elements = tl_count(call, how->output);
    tl_vector_work(call, tl_type(call, 1), how->flops * elements,
                   elements * (2 * tl_width(call, 1) + tl_width(call, how->output)));
    tl_note_shape(call, "op_shape", tl_shape_of(call, how->output));
    TL_NOTE_TYPES(call, "dtype_in_out", tl_type(call, 1), tl_type(call, how->output));
    tl_note_strides(call, "stride_input", 1);
    tl_note_strides(call, "stride_output", how->output);
}

#define GATED(name, ...)                                                                           \
    TL_MODEL(name, "elementwise", "UnaryElementwise", gated, recipe, __VA_ARGS__)

const tl_model tl_activation_models[] = {
    GATED("swiglu", 5),
    GATED("gelu_mul", 8),
    GATED("gelu_tanh_mul", 10),
    GATED("named_gate", 5, .output = 2),
    {0},
};

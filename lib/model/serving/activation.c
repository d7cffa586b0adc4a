/* Gated activations. */
#include "model/model.h"

/* The output comes first, and the input is twice as wide. `recipe` is the FLOPs of an element. */
static void gated(tl_call *call, const void *recipe) {
    double elements = tl_count(call, 0);
    tl_vector_work(call, tl_type(call, 1), *(const double *)recipe * elements,
                   elements * (2 * tl_width(call, 1) + tl_width(call, 0)));
    tl_note_shape(call, "op_shape", tl_shape_of(call, 0));
    TL_NOTE_TYPES(call, "dtype_in_out", tl_type(call, 1), tl_type(call, 0));
    tl_note_strides(call, "stride_input", 1);
    tl_note_strides(call, "stride_output", 0);
}

const tl_model tl_activation_models[] = {
    {"swiglu", "elementwise", "UnaryElementwise", gated, &(const double){5}},
    {"gelu_mul", "elementwise", "UnaryElementwise", gated, &(const double){8}},
    {"gelu_tanh_mul", "elementwise", "UnaryElementwise", gated, &(const double){10}},
    {0},
};

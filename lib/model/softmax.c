/* Softmax and its gradient. */
#include "model/model.h"

/* A maximum, a difference, an exponential, a sum and a quotient for each element. */
static void softmax(tl_call *call, const void *recipe) {
    (void)recipe;
    double elements = tl_count(call, 0);
    bool widens = tl_text_is_any_case(tl_optional_value(call, 2), "true");
    tl_vector_work(call, tl_type(call, 0), 5 * elements,
                   tl_bytes(call, 0) + elements * (widens ? TL_FLOAT_WIDTH : tl_width(call, 0)));
    tl_note_operand(call, 0);
    tl_note_size(call, "dim", tl_optional_number(call, 1, NAN));
}

static void softmax_gradient(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_vector_work(call, tl_type(call, 0), 4 * tl_count(call, 0),
                   2 * tl_bytes(call, 0) + tl_bytes(call, 1));
    tl_note_operand(call, 0);
    tl_note_size(call, "dim", tl_optional_number(call, 2, NAN));
}

const tl_model tl_softmax_models[] = {
    {"softmax", "Softmax_fwd", "Softmax", softmax},
    {"softmax_bwd", "Softmax_bwd", "Softmax", softmax_gradient},
    {0},
};

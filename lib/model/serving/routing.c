/* Choosing experts and tokens. */
#include "model/model.h"

static void sample(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_shape logits = tl_shape_of(call, 1);
    double tokens = logits.rank > 0 ? logits.sizes[0] : 1;
    double vocabulary = logits.rank > 1 ? logits.sizes[1] : 1;
    tl_vector_work(call, tl_type(call, 1), 2 * tokens * vocabulary,
                   tokens * (vocabulary * (tl_width(call, 1) + tl_width(call, 2)) + 4));
    tl_note_size(call, "T", tokens);
    tl_note_size(call, "V", vocabulary);
    tl_note_text(call, "dtype_logits", tl_type(call, 1));
    tl_note_text(call, "dtype_noise", tl_type(call, 2));
}

static void top_k_softplus(tl_call *call, const void *recipe) {
    (void)recipe;
    double tokens = tl_size(call, 2, 0);
    double experts = tl_size(call, 2, 1);
    double top_k = tl_size(call, 0, 1);
    tl_vector_work(call, tl_type(call, 2), 6 * tokens * experts,
                   tokens * experts * tl_width(call, 2) + 4 * experts + 8 * tokens * top_k);
    tl_note_size(call, "M", tokens);
    tl_note_size(call, "n", 1);
    tl_note_size(call, "C", experts);
    tl_note_size(call, "E", experts);
    tl_note_size(call, "topk", top_k);
    tl_note_text(call, "dtype_in", tl_type(call, 2));
}

static void append_shared(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_shape ids = tl_shape_of(call, 0);
    tl_shape weights = tl_optional_shape(call, 1).rank ? tl_shape_of(call, 1) : ids;
    tl_text weight_type = tl_type(call, 1);
    tl_vector_work(call, weight_type, tl_elements(ids),
                   2 * (tl_elements(ids) * tl_width_or(call, tl_type(call, 0), 4) +
                        tl_elements(weights) * tl_width_or(call, weight_type, 4)));
    tl_note_shape(call, "shape_in1", ids);
    tl_note_shape(call, "shape_in2", weights);
    tl_note_binary(call, (tl_text[]){tl_type(call, 0), weight_type, weight_type}, NULL);
}

/* For any kernel that touches each of its tensors once. */
static void operands(tl_call *call, const void *recipe) {
    (void)recipe;
    int largest = TL_NO_ARGUMENT;
    double bytes = 0;
    tl_spell_opening(call, '[');
    for (int i = 0; i < call->argument_count; i++) {
        if (tl_is_list(call, i) || !tl_shape_of(call, i).rank)
            continue;
        if (largest == TL_NO_ARGUMENT || tl_count(call, i) > tl_count(call, largest))
            largest = i;
        bytes += tl_count(call, i) * tl_width_or(call, tl_type(call, i), 0);
        tl_spell_opening(call, '(');
        tl_spell_shape(call, tl_shape_of(call, i));
        tl_spell_item(call, tl_text_cell(tl_type(call, i)));
        tl_spell_closing(call, ')');
    }
    tl_spell_closing(call, ']');
    tl_vector_work(call, tl_type(call, largest), tl_count(call, largest), bytes > 0 ? bytes : NAN);
    tl_note_literal(call, "operands");
}

const tl_model tl_routing_models[] = {
    {"sample", "elementwise", "elementwise", sample},
    {"topk_softplus", "MoE_aux", "MoE_aux", top_k_softplus},
    {"append_shared", "MoE_aux", "MoE_aux", append_shared},
    {"operands", "MoE_aux", "MoE_aux", operands},
    {0},
};

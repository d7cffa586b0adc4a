/* Rotary position embeddings. */
#include "model/model.h"

static void rotate(tl_call *call, tl_text type, double elements) {
    tl_vector_work(call, type, 3 * elements, 2 * elements * tl_width_or(call, type, 2));
    tl_note_size(call, "num_elements", elements);
}

static void rotary_pair(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_note_shape(call, "x_shape", tl_shape_of(call, 2));
    tl_note_shape(call, "y_shape", tl_shape_of(call, 3));
    rotate(call, tl_type(call, 0), tl_count(call, 2) + tl_count(call, 3));
}

static double heads_of(tl_call *call, int argument, double head_size) {
    tl_shape shape = tl_shape_of(call, argument);
    double per_token = shape.rank ? tl_elements((tl_shape){shape.sizes + 1, shape.rank - 1}) : 0;
    return tl_quotient(call, per_token, head_size);
}

static void rotary_in_place(tl_call *call, const void *recipe) {
    (void)recipe;
    double head_size = tl_optional_number(call, 3, tl_size(call, 1, -1));
    double rotated = tl_optional_shape(call, 4).rank < 2 ? head_size : tl_size(call, 4, 1);
    double heads = heads_of(call, 1, head_size) + heads_of(call, 2, head_size);
    rotate(call, tl_type(call, 1), tl_size(call, 1, 0) * heads * rotated);
}

static tl_text type_or_first(const tl_call *call, int argument) {
    return tl_type(call, tl_type(call, argument).size ? argument : 0);
}

/* Rotates latent queries and keys, and caches the keys. `recipe` is the position of a query output
 * that has its own type, or TL_NO_ARGUMENT. */
static void rotary_with_cache(tl_call *call, const void *recipe) {
    int output = *(const int *)recipe;
    bool has_output = output != TL_NO_ARGUMENT;
    const double *query = tl_ranked(call, 0, 3).sizes;
    double key_heads = has_output ? 1 : tl_size(call, 2, 1);
    double rotated = tl_size(call, 1, 2);
    double width = tl_width(call, 0);
    double output_width = has_output ? tl_width_or(call, tl_type(call, output), width) : width;
    double cache_width = tl_width_or(call, tl_type(call, 4), width);
    tl_vector_work(call, tl_type(call, 0), 3 * query[0] * (query[1] + key_heads) * rotated,
                   query[0] * (query[2] + rotated) *
                       (query[1] * (width + output_width) + key_heads * (width + cache_width)));
    tl_note_size(call, "T", query[0]);
    tl_note_size(call, "QH", query[1]);
    tl_note_size(call, "KH", key_heads);
    tl_note_size(call, "D_lora", query[2]);
    tl_note_size(call, "D_pe", rotated);
    tl_note_text(call, "dtype_in", tl_type(call, 0));
    tl_note_text(call, "dtype_kv", type_or_first(call, 4));
    if (has_output)
        tl_note_text(call, "dtype_out", type_or_first(call, output));
}

const tl_model tl_rotary_models[] = {
    {"rope_2c", "RoPE_fwd", "RoPE", rotary_pair},
    {"rope_inplace", "RoPE_fwd", "RoPE", rotary_in_place},
    {"rope_cache", "RoPE_fwd", "FusedRoPE", rotary_with_cache, &(const int){TL_NO_ARGUMENT}},
    {"rope_cache_q", "RoPE_fwd", "FusedRoPE", rotary_with_cache, &(const int){5}},
    {0},
};

/* Fused layers of Megatron, Transformer Engine and Mamba. */
#include "model/model.h"

static double activation_width(tl_call *call) {
    return tl_width_or(call, tl_type(call, 0), 2);
}

/* TraceLens lists a call that has no shapes, with zero work; here its work is unknown. */
static void token_exchange(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_shape tokens =
        call->set == TL_OPS_TRACELENS ? tl_optional_shape(call, 0) : tl_shape_of(call, 0);
    double count = tokens.rank > 0 ? tokens.sizes[0] : NAN;
    double hidden = tokens.rank > 1 ? tokens.sizes[1] : NAN;
    double width = call->argument_count ? tl_width(call, 0) : NAN;
    call->cost.work = (tl_flops_bytes){0, count * hidden * width};
    tl_backward_work(call, "MoE_comm_bwd", call->cost.work);
    tl_note_size(call, "num_tokens", count);
    tl_note_size(call, "hidden_dim", hidden);
    tl_note_size(call, "bpe", width);
}

static void note_dimensions(tl_call *call, const char *const *names, int rank) {
    tl_shape shape = tl_ranked(call, 0, rank);
    for (int i = 0; i < rank; i++)
        tl_note_size(call, names[i], shape.sizes[i]);
}

static void causal_convolution(tl_call *call, const void *recipe) {
    (void)recipe;
    note_dimensions(call, (const char *const[]){"batch", "channels", "seq_len"}, 3);
    double elements = tl_count(call, 0);
    double channels = tl_size(call, 0, 1);
    double filter = tl_size(call, 1, 1);
    bool bias = tl_has(call, 2);
    tl_matrix_work(call, tl_type(call, 0), 2 * elements * filter,
                   activation_width(call) * (2 * elements + channels * (filter + bias)));
    tl_note_size(call, "kernel_size", filter);
    tl_note_flag(call, "has_bias", bias);
}

static void rotary(tl_call *call, const void *recipe) {
    (void)recipe;
    note_dimensions(call, (const char *const[]){"seq_len", "batch", "heads", "head_dim"}, 4);
    double elements = tl_count(call, 0);
    tl_vector_work(call, tl_type(call, 0), 3 * elements, 2 * elements * activation_width(call));
    tl_note_size(call, "num_elements", elements);
}

/* Each row also has an 8-byte target and a float loss. */
static void cross_entropy(tl_call *call, const void *recipe) {
    (void)recipe;
    double logits = tl_count(call, 0);
    double vocabulary = tl_size(call, 0, -1);
    double rows = tl_quotient(call, logits, vocabulary);
    tl_vector_work(call, tl_type(call, 0), 5 * logits, logits * activation_width(call) + 12 * rows);
    tl_note_size(call, "batch", rows);
    tl_note_size(call, "vocab_size", vocabulary);
    tl_note_list(call, "logits_shape", tl_shape_of(call, 0));
}

static void mamba(tl_call *call, const void *recipe) {
    (void)recipe;
    const double *input = tl_ranked(call, 0, 3).sizes;
    const double *filter = tl_ranked(call, 1, 2).sizes;
    double tokens = input[0] * input[1];
    double heads = tl_size(call, 3, 0);
    double chunk = tl_optional_number(call, 6, 128);
    double head_size = tl_optional_number(call, 15, 64);
    double groups = tl_optional_number(call, 16, 1);
    double inner = heads * head_size;
    double state = (input[2] - 2 * inner - heads) / (2 * groups);
    tl_require(call, state >= 1 && state == floor(state), TL_SIZES_DISAGREE);
    call->cost.inferred |= !tl_optional_value(call, 15).size;

    double per_token = filter[0] * filter[1] + groups * chunk * state + inner * (chunk + 2 * state);
    double width = activation_width(call);
    double per_head = tl_width_or(call, tl_type(call, 3), 4) +
                      tl_width_or(call, tl_type(call, 4), 4) +
                      tl_width_or(call, tl_type(call, 5), width);
    tl_matrix_work(call, tl_type(call, 0), 2 * tokens * per_token,
                   width * (tokens * (input[2] + inner) + filter[0] * (filter[1] + 1)) +
                       heads * per_head);
    tl_backward_work(call, "SSM_bwd", call->cost.work);
    tl_note_size(call, "B", input[0]);
    tl_note_size(call, "T", input[1]);
    tl_note_size(call, "H", heads);
    tl_note_size(call, "P", head_size);
    tl_note_size(call, "G", groups);
    tl_note_size(call, "N", state);
    tl_note_size(call, "C", chunk);
    tl_note_size(call, "d_inner", inner);
    tl_note_size(call, "d_conv", filter[1]);
    tl_note_size(call, "conv_channels", filter[0]);
    tl_note_size(call, "combined_dim", input[2]);
}

const tl_model tl_layer_models[] = {
    {"moe_comm", "MoE_comm_fwd", "MoE_comm", token_exchange},
    {"causal_conv1d", "SSM_fwd", "SSM", causal_convolution},
    {"mamba_ssd", "SSM_fwd", "SSM", mamba},
    {"rope", "RoPE_fwd", "RoPE", rotary},
    {"cross_entropy", "CrossEntropy_fwd", "CrossEntropy", cross_entropy},
    {0},
};

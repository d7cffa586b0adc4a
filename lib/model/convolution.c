/* Convolutions of one to three dimensions, and their gradients. */
#include "model/model.h"

enum { MOST_SPATIAL_DIMENSIONS = 3 };

typedef struct {
    int input;    /* the weight follows it */
    int settings; /* where stride, padding, dilation, transposed, output padding, groups begin */
    bool fused;   /* Apex: a bias, and only a padding and then a stride */
    bool backward;
} recipe;

typedef struct {
    tl_shape input, weight;
    tl_shape stride, padding, dilation, output_padding;
    bool bias, transposed;
    double groups;
    tl_shape mask; /* which of input, weight and bias get a gradient; of rank 0 for all */
} convolution;

/* A value for each spatial dimension. */
static tl_shape read_setting(tl_call *call, int argument, int rank, double blank) {
    tl_shape given = argument == TL_NO_ARGUMENT ? (tl_shape){0} : tl_numbers(call, argument);
    tl_shape setting = tl_new_shape(call, rank);
    if (!tl_require(call, given.rank <= 1 || given.rank == rank, TL_WRONG_SETTINGS_RANK))
        given.rank = 0;
    for (int i = 0; i < rank; i++) {
        setting.sizes[i] = given.rank ? given.sizes[given.rank > 1 ? i : 0] : blank;
        tl_require(call, setting.sizes[i] >= blank, TL_ABSURD_SETTINGS);
    }
    return setting;
}

static void read_settings(tl_call *call, const recipe *how, convolution *conv) {
    int rank = conv->input.rank - 2;
    int at = how->settings;
    conv->stride = read_setting(call, how->fused ? at + 1 : at, rank, 1);
    conv->padding = read_setting(call, how->fused ? at : at + 1, rank, 0);
    conv->dilation = read_setting(call, how->fused ? TL_NO_ARGUMENT : at + 2, rank, 1);
    conv->output_padding = read_setting(call, how->fused ? TL_NO_ARGUMENT : at + 4, rank, 0);
    conv->transposed = !how->fused && tl_flag(call, at + 3);
    conv->groups = !how->fused && tl_is_scalar(call, at + 5) ? tl_number(call, at + 5) : 1;
    tl_require(call, conv->groups >= 1, TL_ABSURD_SETTINGS);
    if (how->fused || !how->backward) {
        conv->bias = how->fused || tl_has(call, 2);
        return;
    }
    conv->mask = tl_numbers(call, at + 6);
    tl_require(call, conv->mask.rank == 0 || conv->mask.rank == 3, TL_WRONG_SETTINGS_RANK);
    if (conv->mask.rank != 3)
        conv->mask = tl_copy_shape(call, (tl_shape){(double[]){1, 1, 0}, 3});
    conv->bias = conv->mask.sizes[2] != 0;
}

static double output_channels(const convolution *conv) {
    return conv->transposed ? conv->weight.sizes[1] * conv->groups : conv->weight.sizes[0];
}

static double output_elements(tl_call *call, const convolution *conv) {
    double elements = conv->input.sizes[0] * output_channels(conv);
    for (int i = 0; i < conv->stride.rank; i++) {
        double size = conv->input.sizes[i + 2];
        double stride = conv->stride.sizes[i];
        double overhang =
            conv->dilation.sizes[i] * (conv->weight.sizes[i + 2] - 1) - 2 * conv->padding.sizes[i];
        double output = conv->transposed
                            ? (size - 1) * stride + overhang + conv->output_padding.sizes[i] + 1
                            : tl_quotient(call, size - overhang - 1, stride) + 1;
        tl_require(call, output >= 0, "a filter larger than its input");
        elements *= output;
    }
    return elements;
}

static void note_parameters(tl_call *call, int input, const convolution *conv) {
    tl_note_text(call, "convNd", tl_arena_format(&call->scratch, "conv%dd", conv->stride.rank));
    tl_note_shape(call, "input_shape", conv->input);
    tl_note_shape(call, "filter_shape", conv->weight);
    TL_NOTE_TYPES(call, "dtype_input_weight", tl_type(call, input), tl_type(call, input + 1));
    tl_note_strides(call, "input_stride", input);
    tl_note_strides(call, "weight_stride", input + 1);
    tl_note_flag(call, "bias", conv->bias);
    tl_note_shape(call, "stride", conv->stride);
    tl_note_shape(call, "padding", conv->padding);
    tl_note_shape(call, "dilation", conv->dilation);
    tl_note_flag(call, "transposed_conv", conv->transposed);
    tl_note_shape(call, "output_padding", conv->output_padding);
    tl_note_size(call, "groups", conv->groups);
    if (conv->mask.rank)
        tl_note_flags(call, "output_mask", conv->mask);
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    if (how->fused && how->backward) {
        if (!tl_require(call, call->op->forward_tags.data != NULL, "no forward op"))
            return;
        tl_call_read(call, call->op->forward_tags);
    }
    convolution conv = {tl_shape_of(call, how->input)};
    int rank = conv.input.rank;
    if (!tl_require(call, rank > 2 && rank <= 2 + MOST_SPATIAL_DIMENSIONS, TL_WRONG_RANK))
        return;
    conv.weight = tl_ranked(call, how->input + 1, rank);
    read_settings(call, how, &conv);
    tl_text type = tl_type(call, how->input);
    tl_require(call, tl_text_equal(type, tl_type(call, how->input + 1)),
               "operands whose types disagree");

    double inputs = tl_elements(conv.input);
    double weights = tl_elements(conv.weight);
    double outputs = output_elements(call, &conv);
    double core =
        2 * (conv.transposed ? inputs : outputs) * tl_quotient(call, weights, conv.weight.sizes[0]);
    double tensors = inputs + weights + outputs;
    double gradients = conv.mask.rank ? (conv.mask.sizes[0] != 0) + (conv.mask.sizes[1] != 0) : 2;
    double width = tl_type_width(type);
    tl_flops_bytes forward = {core + conv.bias * outputs,
                              width * (tensors + conv.bias * output_channels(&conv))};
    tl_flops_bytes backward = {
        gradients * core + conv.bias * outputs,
        width * (gradients * tensors + conv.bias * (outputs + output_channels(&conv)))};
    tl_flops_bytes own = how->backward ? backward : forward;
    tl_matrix_work(call, type, own.flops, own.bytes);
    if (!how->backward)
        tl_backward_work(call, "CONV_bwd", backward);
    note_parameters(call, how->input, &conv);
}

const tl_model tl_convolution_models[] = {
    {"conv", "CONV_fwd", "CONV", evaluate, &(const recipe){0, 3}},
    {"conv_bwd", "CONV_bwd", "CONV", evaluate, &(const recipe){1, 4, .backward = true}},
    {"convbias", "CONV_fwd", "CONV", evaluate, &(const recipe){0, 3, .fused = true}},
    {"convbias_bwd", "CONV_bwd", "CONV", evaluate,
     &(const recipe){0, 3, .fused = true, .backward = true}},
    {0},
};

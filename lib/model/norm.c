/* Batch, instance, layer, group and RMS normalisation, forward and backward. */
#include "model/model.h"

typedef struct {
    tl_shape input;
    double elements, width;
    double channels;
    bool bias, affine, training;
    bool per_group; /* `channels` are those of one group, and may be fractional */
    tl_shape mask;  /* of a backward op: which of input, weight and bias get a gradient */
} norm;

typedef struct {
    int input;
    void (*read)(tl_call *call, norm *op);
    tl_flops_bytes (*work)(const norm *op);
} recipe;

static double listed_channels(tl_call *call, int argument) {
    tl_shape sizes = tl_numbers(call, argument);
    tl_require(call, sizes.rank > 0, TL_BLANK_VALUE);
    return tl_elements(sizes);
}

static tl_shape read_mask(tl_call *call, int argument, int rank) {
    tl_shape mask = tl_numbers(call, argument);
    return tl_require(call, mask.rank >= rank, TL_WRONG_SETTINGS_RANK) ? mask
                                                                       : tl_new_shape(call, rank);
}

static tl_shape full_mask(tl_call *call, int rank) {
    return tl_copy_shape(call, (tl_shape){(double[]){1, 1, 1}, rank});
}

static void batch(tl_call *call, norm *op) {
    op->channels = tl_size(call, 0, 1);
    op->affine = tl_has(call, 1);
    op->training = tl_flag(call, 5);
}

static void layer(tl_call *call, norm *op) {
    op->channels = listed_channels(call, 1);
    op->affine = tl_has(call, 2);
    op->bias = tl_has(call, 3);
}

static void group(tl_call *call, norm *op) {
    op->channels = tl_size(call, 0, 1);
    op->affine = tl_has(call, tl_is_scalar(call, 1) ? 2 : 1);
}

static void rms(tl_call *call, norm *op) {
    op->channels = listed_channels(call, 1);
    op->affine = tl_has(call, 2);
    op->bias = op->training = false;
}

static void modulated(tl_call *call, norm *op) {
    op->channels = tl_size(call, 0, 2);
}

static void batch_gradient(tl_call *call, norm *op) {
    op->channels = tl_size(call, 1, 1);
    op->affine = tl_has(call, 2);
    op->training = tl_flag(call, 7);
    op->mask = full_mask(call, 1);
}

/* Autograd calls the vendors' ops only in training. */
static void vendor_gradient(tl_call *call, norm *op) {
    op->channels = tl_size(call, 0, 1);
    op->affine = tl_has(call, 2);
    op->mask = full_mask(call, 1);
}

static void layer_gradient(tl_call *call, norm *op) {
    op->channels = listed_channels(call, 2);
    op->mask = read_mask(call, 7, 3);
    op->affine = op->mask.sizes[1] != 0;
    op->bias = op->mask.sizes[2] != 0;
}

static void group_gradient(tl_call *call, norm *op) {
    op->channels = tl_size(call, 1, 1) / tl_number(call, 8);
    op->per_group = true;
    op->affine = tl_has(call, 4);
    op->mask = read_mask(call, 9, 1);
}

static void instance_gradient(tl_call *call, norm *op) {
    tl_require(call, false, "no such op in PyTorch");
    op->mask = full_mask(call, 1);
}

static void rms_gradient(tl_call *call, norm *op) {
    op->channels = listed_channels(call, 2);
    op->affine = tl_has(call, 4);
    op->bias = op->training = false;
    op->mask = read_mask(call, 5, 2);
}

static void modulated_gradient(tl_call *call, norm *op) {
    modulated(call, op);
    op->mask = full_mask(call, 3);
}

static tl_flops_bytes forward(const norm *op) {
    double per_channel = 2 + op->affine * (1 + op->bias) + 2 * op->training;
    return (tl_flops_bytes){(2 + 3 * op->training) * op->elements + 6 * op->channels,
                            op->width * (2 * op->elements + op->channels * per_channel)};
}

static tl_flops_bytes backward(const norm *op) {
    bool to_input = op->mask.sizes[0] != 0;
    double per_channel = op->training + op->affine + op->affine * op->training * (1 + op->bias);
    return (tl_flops_bytes){
        (4 + (to_input ? 5 * op->training : 2)) * op->elements + 3 * op->channels * !op->training,
        op->width * (op->elements * (2 + to_input * op->training) + op->channels * per_channel)};
}

static tl_flops_bytes rms_forward(const norm *op) {
    return (tl_flops_bytes){(3 + op->affine) * op->elements + 2 * op->elements / op->channels,
                            op->width * (2 * op->elements + op->affine * op->channels)};
}

static tl_flops_bytes rms_backward(const norm *op) {
    bool to_input = op->mask.sizes[0] != 0;
    bool to_weight = op->affine && op->mask.sizes[1] != 0;
    bool sums_rows = op->elements > op->channels;
    return (tl_flops_bytes){op->elements *
                                (1 + op->affine + 6 * to_input + to_weight * (1 + sums_rows)),
                            op->width * (3 * op->elements + 2 * op->affine * op->channels)};
}

/* Each of `tensors` comes with a row per batch entry; the mean and deviation are floats. */
static tl_flops_bytes modulation(const norm *op, double flops, double tensors) {
    const double *sizes = op->input.sizes;
    return (tl_flops_bytes){flops * op->elements,
                            op->width * tensors * (op->elements + sizes[1] * op->channels) +
                                8 * sizes[0] * sizes[1]};
}

static tl_flops_bytes modulated_forward(const norm *op) {
    return modulation(op, 12, 2);
}

static tl_flops_bytes modulated_backward(const norm *op) {
    return modulation(op, 15, 3);
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    norm op = {tl_shape_of(call, how->input), .bias = true, .affine = true, .training = true};
    op.elements = tl_elements(op.input);
    op.width = tl_width(call, how->input);
    how->read(call, &op);
    if (!tl_require(call, op.channels >= 0 && op.channels < TL_MOST_ELEMENTS, TL_ABSURD_SETTINGS) ||
        call->cost.failure.data)
        return;
    tl_flops_bytes work = how->work(&op);
    tl_vector_work(call, tl_type(call, how->input), work.flops, work.bytes);
    tl_cell channels =
        op.per_group ? tl_number_cell(op.channels) : tl_integer_cell((int64_t)op.channels);
    tl_note_norm(call, how->input, channels, op.bias, op.affine, op.training);
    if (op.mask.rank)
        tl_note_flags(call, "output_mask", op.mask);
}

#define NORM(name, category, ...)                                                                  \
    TL_MODEL(name, category, "Normalization", evaluate, recipe, __VA_ARGS__)

const tl_model tl_norm_models[] = {
    NORM("layer_norm", "NORM_fwd", 0, layer, forward),
    NORM("batch_norm", "NORM_fwd", 0, batch, forward),
    NORM("instance_norm", "NORM_fwd", 0, batch, forward),
    NORM("group_norm", "NORM_fwd", 0, group, forward),
    NORM("rms_norm", "NORM_fwd", 0, rms, rms_forward),
    NORM("ln_modulate", "NORM_fwd", 0, modulated, modulated_forward),
    NORM("layer_norm_bwd", "NORM_bwd", 1, layer_gradient, backward),
    NORM("batch_norm_bwd", "NORM_bwd", 1, batch_gradient, backward),
    NORM("vendor_bn_bwd", "NORM_bwd", 0, vendor_gradient, backward),
    NORM("instance_norm_bwd", "NORM_bwd", 1, instance_gradient, backward),
    NORM("group_norm_bwd", "NORM_bwd", 1, group_gradient, backward),
    NORM("rms_norm_bwd", "NORM_bwd", 1, rms_gradient, rms_backward),
    NORM("ln_modulate_bwd", "NORM_bwd", 0, modulated_gradient, modulated_backward),
    {0},
};

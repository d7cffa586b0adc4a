/* Ops that make each element of their output from one element of each input. */
#include "model/model.h"

/* A tensor after the input is the other end of a copy. */
static void unary(tl_call *call, const void *recipe) {
    (void)recipe;
    int input = tl_is_scalar(call, 0) && tl_text_is(call->op->name, "aten::pow");
    int other = !input && tl_optional_shape(call, 1).rank ? 1 : TL_NO_ARGUMENT;
    double elements = tl_count(call, input);
    double other_bytes = other == 1 ? tl_bytes(call, other) : elements * tl_width(call, input);
    tl_vector_work(call, tl_type(call, input), elements, tl_bytes(call, input) + other_bytes);
    tl_note_unary(call, input, tl_type(call, other), other);
}

/* `recipe` is the position of an output that the caller may provide. */
static void binary(tl_call *call, const void *recipe) {
    tl_shape first = tl_shape_of(call, 0);
    tl_shape second = tl_shape_of(call, 1);
    int output = *(const int *)recipe;
    if (!tl_optional_shape(call, output).rank)
        output = TL_NO_ARGUMENT;
    /* A scalar operand does not decide the result's type. */
    int leading = !first.rank && second.rank;
    double output_width = output != TL_NO_ARGUMENT    ? tl_width(call, output)
                          : first.rank && second.rank ? fmax(tl_width(call, 0), tl_width(call, 1))
                                                      : tl_width(call, leading);
    double elements = tl_elements(tl_broadcast(call, first, second));
    tl_vector_work(call, tl_type(call, leading), elements,
                   tl_bytes(call, 0) + tl_bytes(call, 1) + elements * output_width);
    tl_note_shape(call, "shape_in1", first);
    tl_note_shape(call, "shape_in2", second);
    tl_note_binary(call, (tl_text[]){tl_type(call, 0), tl_type(call, 1), tl_type(call, output)},
                   (int[]){0, 1, output});
}

/* `padding` may be NULL. */
static void resize(tl_call *call, tl_shape output, const tl_shape *padding) {
    tl_text type = tl_type(call, 0);
    for (int i = 0; i < output.rank; i++)
        tl_require(call, output.sizes[i] >= 0, TL_ABSURD_SETTINGS);
    double elements = tl_elements(output);
    tl_vector_work(call, type, elements, (tl_count(call, 0) + elements) * tl_width(call, 0));
    tl_note_shape(call, "input_shape", tl_shape_of(call, 0));
    tl_note_shape(call, "output_shape", output);
    if (padding)
        tl_note_list(call, "padding", *padding);
    tl_note_shape(call, "op_shape", output);
    TL_NOTE_TYPES(call, "dtype_in_out", type, type);
    tl_note_strides(call, "stride_input", 0);
    tl_note(call, "stride_output", TL_EMPTY);
}

static void pad(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_shape output = tl_copy_shape(call, tl_shape_of(call, 0));
    tl_shape padding = tl_numbers(call, 1);
    if (!tl_require(call, padding.rank && padding.rank % 2 == 0 && padding.rank <= 2 * output.rank,
                    TL_WRONG_SETTINGS_RANK))
        return;
    for (int i = 0; i < padding.rank; i++)
        output.sizes[output.rank - 1 - i / 2] += padding.sizes[i];
    resize(call, output, &padding);
}

/* `recipe` is the position of the scales, which stand in for blank sizes. */
static void upsample(tl_call *call, const void *recipe) {
    tl_shape output = tl_copy_shape(call, tl_shape_of(call, 0));
    bool scaled = !tl_value(call, 1).size;
    tl_shape given = tl_numbers(call, scaled ? *(const int *)recipe : 1);
    if (!tl_require(call, given.rank && given.rank == output.rank - 2, TL_WRONG_SETTINGS_RANK))
        return;
    for (int i = 0; i < given.rank; i++)
        output.sizes[i + 2] = floor(given.sizes[i] * (scaled ? output.sizes[i + 2] : 1));
    resize(call, output, NULL);
}

static void quantise_fp8(tl_call *call, const void *recipe) {
    (void)recipe;
    double elements = tl_count(call, 0);
    tl_vector_work(call, tl_type(call, 0), elements, tl_bytes(call, 0) + elements);
    tl_note_unary(call, 0, TL_TEXT("c10::Float8_e4m3fnuz"), TL_NO_ARGUMENT);
}

/* Writes the matrix twice, with scales by row and by column. */
static void quantise_mxfp4(tl_call *call, const void *recipe) {
    (void)recipe;
    const double *sizes = tl_ranked(call, 0, 2).sizes;
    double elements = sizes[0] * sizes[1];
    double scales = sizes[0] * ceil(sizes[1] / TL_FP4_SCALE_BLOCK) +
                    sizes[1] * ceil(sizes[0] / TL_FP4_SCALE_BLOCK);
    tl_vector_work(call, tl_type(call, 0), elements,
                   tl_bytes(call, 0) + 2 * ceil(elements / 2) + scales);
    tl_note_unary(call, 0, TL_TEXT("c10::Float4_e2m1fn_x2"), TL_NO_ARGUMENT);
}

const tl_model tl_elementwise_models[] = {
    {"unary", "elementwise", "UnaryElementwise", unary},
    {"pad", "elementwise", "UnaryElementwise", pad},
    {"upsample", "elementwise", "UnaryElementwise", upsample, &(const int){2}},
    {"interpolate", "elementwise", "UnaryElementwise", upsample, &(const int){3}},
    {"quant_fp8", "elementwise", "UnaryElementwise", quantise_fp8},
    {"quant_mxfp4", "elementwise", "UnaryElementwise", quantise_mxfp4},
    {"binary", "elementwise", "BinaryElementwise", binary, &(const int){2}},
    {"silu_mul", "elementwise", "BinaryElementwise", binary, &(const int){TL_NO_ARGUMENT}},
    {0},
};

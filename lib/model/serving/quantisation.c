/* Quantisation of activations to 8 or 4 bits, with scales. */
#include "model/model.h"

/* The input is first or second, as `recipe` says, the output the other, and the scales third. */
static void scaled_quantisation(tl_call *call, const void *recipe) {
    int input = *(const int *)recipe;
    int output = !input;
    tl_vector_work(call, tl_type(call, input), 2.59375 * tl_count(call, output),
                   tl_bytes(call, 0) + tl_bytes(call, 1) + tl_bytes(call, 2));
    tl_note_shape(call, "shape_in1", tl_shape_of(call, input));
    tl_note_shape(call, "shape_in2", tl_shape_of(call, 2));
    tl_note_shape(call, "shape_out", tl_shape_of(call, output));
    tl_note_binary(call, (tl_text[]){tl_type(call, input), tl_type(call, 2), tl_type(call, output)},
                   (int[]){input, 2, output});
}

static void group_quantisation(tl_call *call, const void *recipe) {
    (void)recipe;
    tl_shape input = tl_shape_of(call, 0);
    tl_text type = tl_type(call, 0);
    double rows = tl_leading_size(call, 0);
    double columns = tl_size(call, 0, -1);
    double group = tl_optional_number(call, 1, 128);
    double groups = fmax(tl_quotient_up(call, columns, group), 1);
    tl_vector_work(call, type, 6 * rows * columns,
                   rows * (columns * (tl_width(call, 0) + 1) + TL_SCALE_WIDTH * groups));
    tl_note_size(call, "M", rows);
    tl_note_size(call, "N", columns);
    tl_note_size(call, "group_size", group);
    tl_note_size(call, "num_groups", groups);
    tl_note_shape(call, "shape_x", input);
    tl_note_text(call, "dtype_x", type);
    tl_note_shape(call, "shape_in1", input);
    tl_note_shape(call, "shape_in2", (tl_shape){0});
    tl_note_shape(call, "shape_out", input);
    tl_note_binary(call, (tl_text[]){type, TL_ABSENT, TL_TEXT("c10::float8_e4m3fn")}, NULL);
}

typedef struct {
    int input;
    bool notes_strides;
} fp4_recipe;

static void fp4_quantisation(tl_call *call, const void *recipe) {
    const fp4_recipe *how = recipe;
    double elements = tl_count(call, how->input);
    tl_text type = tl_type(call, how->input);
    tl_vector_work(call, type, 2 * elements,
                   elements * (tl_type_width(type) + 0.5) + floor(elements / TL_FP4_SCALE_BLOCK));
    tl_note_shape(call, "op_shape", tl_shape_of(call, how->input));
    TL_NOTE_TYPES(call, "dtype_in_out", type, type);
    tl_note_strides(call, "stride_input", how->notes_strides ? how->input : TL_NO_ARGUMENT);
    tl_note(call, "stride_output", TL_EMPTY);
}

const tl_model tl_quantisation_models[] = {
    {"quant_scaled", "GroupQuant", "BinaryElementwise", scaled_quantisation, &(const int){1}},
    {"quant_into", "GroupQuant", "BinaryElementwise", scaled_quantisation, &(const int){0}},
    {"quant_group_fp8", "GroupQuant", "BinaryElementwise", group_quantisation},
    {"mxfp4_0", "GroupQuant", "GroupQuant", fp4_quantisation, &(const fp4_recipe){0}},
    {"mxfp4_0s", "GroupQuant", "GroupQuant", fp4_quantisation, &(const fp4_recipe){0, true}},
    {"mxfp4_1", "GroupQuant", "GroupQuant", fp4_quantisation, &(const fp4_recipe){1}},
    {"mxfp4_2", "MoE_aux", "GroupQuant", fp4_quantisation, &(const fp4_recipe){2}},
    {"mxfp4_2s", "GroupQuant", "GroupQuant", fp4_quantisation, &(const fp4_recipe){2, true}},
    {0},
};

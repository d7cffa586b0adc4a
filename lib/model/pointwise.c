/* Elementwise ops with any operands and result type, and ops that only write. As in the other
 * elementwise models, an element of the output is one FLOP. */
#include "model/model.h"

enum { MOST_OPERANDS = 3 };

typedef struct {
    int count;
    int operands[MOST_OPERANDS];
    bool gives_flags; /* in place of values */
    bool adds_mask;   /* beside the values */
} recipe;

/* The widest tensor gives the result its type; a scalar does only if there is none. */
static int leading_operand(tl_call *call, const recipe *how) {
    int leading = how->operands[0];
    for (int i = 1; i < how->count; i++) {
        int operand = how->operands[i];
        if (tl_shape_of(call, operand).rank &&
            (!tl_shape_of(call, leading).rank || tl_width(call, operand) > tl_width(call, leading)))
            leading = operand;
    }
    return leading;
}

static void pointwise(tl_call *call, const void *data) {
    const recipe *how = data;
    const int *at = how->operands;
    tl_shape output = {0};
    double bytes = 0;
    for (int i = 0; i < how->count; i++) {
        output = tl_broadcast(call, output, tl_shape_of(call, at[i]));
        bytes += tl_bytes(call, at[i]);
    }
    tl_text type = tl_type(call, leading_operand(call, how));
    tl_text output_type = how->gives_flags ? TL_TEXT("bool") : type;
    double elements = tl_elements(output);
    tl_vector_work(call, type, elements,
                   bytes +
                       elements * (tl_type_width(output_type) + how->adds_mask * TL_FLAG_WIDTH));
    if (how->count == 1) {
        tl_note_unary(call, at[0], output_type, TL_NO_ARGUMENT);
        return;
    }
    tl_note_shape(call, "shape_in1", tl_shape_of(call, at[0]));
    tl_note_shape(call, "shape_in2", tl_shape_of(call, at[1]));
    tl_note_binary(call, (tl_text[]){tl_type(call, at[0]), tl_type(call, at[1]), output_type},
                   (int[]){at[0], at[1], TL_NO_ARGUMENT});
    if (how->count == 3)
        tl_note_shape(call, "shape_in3", tl_shape_of(call, at[2]));
}

static void write_only(tl_call *call, tl_shape shape, tl_text type) {
    double elements = tl_elements(shape);
    tl_vector_work(call, type, elements, elements * tl_type_width(type));
    tl_note_shape(call, "op_shape", shape);
    tl_note_text(call, "dtype", type);
}

static void fill(tl_call *call, const void *how) {
    (void)how;
    write_only(call, tl_shape_of(call, 0), tl_type(call, 0));
}

/* One to three bounds are followed by an output, or else by four tensor options. */
static void range(tl_call *call, const void *how) {
    (void)how;
    bool has_output = call->argument_count <= 4;
    int bounds = call->argument_count - (has_output ? 1 : 4);
    tl_shape_of(call, 0);
    double start = bounds > 1 ? tl_number(call, 0) : 0;
    double length = tl_number(call, bounds > 1) - start;
    double step = bounds > 2 ? tl_number(call, 2) : 1;
    call->cost.inferred = !has_output;
    write_only(call, (tl_shape){(double[]){ceil(length / step)}, 1},
               has_output ? tl_type(call, bounds) : TL_TEXT("long int"));
}

/* The gradient of an upsampling has the size of the forward input, which is argument 2. */
static void upsample_gradient(tl_call *call, const void *how) {
    (void)how;
    double gradients = tl_count(call, 0);
    tl_shape input = tl_numbers(call, 2);
    tl_require(call, input.rank == tl_shape_of(call, 0).rank, TL_WRONG_SETTINGS_RANK);
    tl_vector_work(call, tl_type(call, 0), gradients,
                   (gradients + tl_elements(input)) * tl_width(call, 0));
    tl_note_shape(call, "output_shape", input);
    tl_note_unary(call, 0, tl_type(call, 0), TL_NO_ARGUMENT);
}

#define ONE(name, ...)                                                                             \
    TL_MODEL(name, "elementwise", "UnaryElementwise", pointwise, recipe, 1, __VA_ARGS__)
#define SEVERAL(name, ...)                                                                         \
    TL_MODEL(name, "elementwise", "BinaryElementwise", pointwise, recipe, __VA_ARGS__)

const tl_model tl_pointwise_models[] = {
    ONE("map", {0}),
    ONE("predicate", {0}, .gives_flags = true),
    ONE("dropout", {0}, .adds_mask = true),
    SEVERAL("compare", 2, {0, 1}, .gives_flags = true),
    SEVERAL("elu_bwd", 2, {0, 5}),
    SEVERAL("ternary", 3, {0, 1, 2}),
    {"upsample_bwd", "elementwise", "UnaryElementwise", upsample_gradient},
    {"fill", "elementwise", "Fill", fill},
    {"arange", "elementwise", "Fill", range},
    {0},
};

/* RMS normalisation, fused with a residual sum, a quantisation or an all-reduce. */
#include "model/model.h"

typedef enum {
    PLAIN,
    PADDED,     /* rows grow to a multiple of the value at `setting` */
    FP8_ROWS,   /* with a scale for each row, unless `setting` gives a group size */
    FP8_GROUPS, /* `setting` must give the group size */
    FP4,        /* a second input may be at `setting`, and a residual at `optional_residual` */
    ALL_REDUCED,
} output_form;

typedef struct {
    int input, weight;
    output_form output;
    bool residual; /* it is read, added and written back */
    int setting, optional_residual;
} recipe;

typedef struct {
    double elements, channels, rows, width;
} norm;

static double plain_flops(const norm *op) {
    return 4 * op->elements + 2 * op->rows;
}

static tl_flops_bytes fp8_output(tl_call *call, const norm *op, double group) {
    double scales = op->rows * tl_quotient_up(call, op->channels, group);
    return (tl_flops_bytes){2 * op->elements, op->elements + TL_SCALE_WIDTH * scales};
}

static tl_flops_bytes fp4_output(tl_call *call, const norm *op, int second_input) {
    tl_flops_bytes work = {2 * op->elements,
                           op->elements / 2 + floor(op->elements / TL_FP4_SCALE_BLOCK)};
    tl_shape second = tl_optional_shape(call, second_input);
    if (second.rank == 2) {
        work.flops += tl_quotient(call, plain_flops(op) * second.sizes[1], op->channels);
        work.bytes += (2 * op->rows + 1) * second.sizes[1] * op->width;
    }
    return work;
}

static tl_flops_bytes output_work(tl_call *call, const recipe *how, const norm *op) {
    double setting;
    switch (how->output) {
    case PADDED:
        setting = fmax(tl_number(call, how->setting), 1);
        return (tl_flops_bytes){0, op->rows * ceil(op->channels / setting) * setting * op->width};
    case FP8_ROWS:
        setting = tl_optional_number(call, how->setting, 0);
        return fp8_output(call, op, setting > 0 ? setting : op->channels);
    case FP8_GROUPS: return fp8_output(call, op, tl_number(call, how->setting));
    case FP4: return fp4_output(call, op, how->setting);
    default: return (tl_flops_bytes){0, op->elements * op->width};
    }
}

static void evaluate(tl_call *call, const void *data) {
    const recipe *how = data;
    norm op = {.elements = tl_count(call, how->input), .width = tl_width(call, how->input)};
    op.channels = tl_size(call, how->weight, 0);
    op.rows = tl_quotient(call, op.elements, op.channels);
    bool residual = how->residual || (how->optional_residual &&
                                      tl_optional_shape(call, how->optional_residual).rank == 2);
    tl_flops_bytes output = output_work(call, how, &op);
    tl_text type = tl_type(call, how->input);
    tl_vector_work(call, how->output == ALL_REDUCED ? TL_ABSENT : type,
                   plain_flops(&op) + residual * op.elements + output.flops,
                   ((1 + 2 * residual) * op.elements + op.channels) * op.width + output.bytes);
    if (how->output != ALL_REDUCED) {
        tl_note_norm(call, how->input, tl_integer_cell((int64_t)op.channels), false, true, false);
        return;
    }
    tl_note_shape(call, "op_shape", tl_shape_of(call, how->input));
    tl_note_text(call, "dtype_in", type);
    tl_note_strides(call, "stride_input", how->input);
    tl_note_size(call, "num_channels", op.channels);
}

#define RMS(name, ...) TL_MODEL(name, "RMSNorm", "RMSNorm", evaluate, recipe, __VA_ARGS__)
#define REDUCING(name, input, weight)                                                              \
    TL_MODEL(name, "CustomCollective", "CustomCollective", evaluate, recipe, input, weight,        \
             ALL_REDUCED, .residual = true)

const tl_model tl_rms_norm_models[] = {
    RMS("rms", 0, 1, PLAIN),
    RMS("rms_out", 1, 2, PLAIN),
    RMS("rms_add", 1, 4, PLAIN, .residual = true),
    RMS("rms_add_in_place", 0, 2, PLAIN, .residual = true),
    RMS("rms_add_pad", 0, 1, PADDED, .residual = true, .setting = 4),
    RMS("rms_q_row", 1, 3, FP8_ROWS, .setting = TL_NO_ARGUMENT),
    RMS("rms_q_token", 1, 2, FP8_ROWS, .setting = TL_NO_ARGUMENT, .optional_residual = 6),
    RMS("rms_q_out", 1, 3, FP8_ROWS, .setting = 5),
    RMS("rms_q", 0, 1, FP8_GROUPS, .setting = 3),
    RMS("rms_add_q", 0, 2, FP8_GROUPS, .residual = true, .setting = 4),
    RMS("rms_fp4", 0, 1, FP4, .setting = 3, .optional_residual = 6),
    RMS("rms_fp4_sg", 0, 1, FP4, .setting = 2, .optional_residual = 4),
    REDUCING("allreduce_rms", 2, 6),
    REDUCING("allreduce_rms_py", 0, 2),
    {0},
};

/* The collectives that serving engines bring themselves. */
#include "model/model.h"

typedef struct {
    int input, output; /* equal if the op works in place */
} buffers;

/* Counts the traffic of one GPU's own memory, not that of the links. */
static void collective(tl_call *call, const void *recipe) {
    const buffers *at = recipe;
    int typed = TL_MIN(at->input, at->output);
    double elements = tl_count(call, at->input) + tl_count(call, at->output);
    call->cost.work = (tl_flops_bytes){0, elements * tl_width(call, typed)};
    if (at->output < at->input)
        tl_note_shape(call, "out_shape", tl_shape_of(call, at->output));
    tl_note_shape(call, "op_shape", tl_shape_of(call, at->input));
    if (at->output > at->input)
        tl_note_shape(call, "out_shape", tl_shape_of(call, at->output));
    tl_note_text(call, "dtype_in", tl_type(call, typed));
    if (at->output >= at->input)
        tl_note_strides(call, "stride_input", at->input);
}

#define COLLECTIVE(name, input, output)                                                            \
    TL_MODEL(name, "CustomCollective", "CustomCollective", collective, buffers, input, output)

const tl_model tl_collective_models[] = {
    COLLECTIVE("allreduce", 1, 1),
    COLLECTIVE("allreduce_in_place", 0, 0),
    COLLECTIVE("reshard", 1, 2),
    COLLECTIVE("gather_into", 1, 0),
    {0},
};

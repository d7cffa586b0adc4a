#include "formats/xplane/fusion.h"

#include <math.h>

/* One FLOP for each element of the result, whatever the function. */
static const char *const arithmetic[] = {
    "abs",
    "add",
    "and",
    "atan2",
    "cbrt",
    "ceil",
    "clamp",
    "compare",
    "cosine",
    "divide",
    "erf",
    "exponential",
    "exponential-minus-one",
    "floor",
    "is-finite",
    "log",
    "log-plus-one",
    "logistic",
    "maximum",
    "minimum",
    "multiply",
    "negate",
    "not",
    "or",
    "power",
    "remainder",
    "round-nearest-afz",
    "round-nearest-even",
    "rsqrt",
    "select",
    "shift-left",
    "shift-right-arithmetic",
    "shift-right-logical",
    "sign",
    "sine",
    "sqrt",
    "subtract",
    "tan",
    "tanh",
    "xor",
    NULL,
};

/* These use all of their operands, and do no arithmetic. */
static const char *const movement[] = {
    "bitcast", "bitcast-convert",   "broadcast", "concatenate", "constant",  "convert",
    "copy",    "get-tuple-element", "iota",      "pad",         "parameter", "reduce-precision",
    "reshape", "reverse",           "transpose", "tuple",       NULL,
};

/* A reduce has its inputs, and then as many initial values. */
static double flops_of_reduce(const tl_hlo_op *fusion, const tl_hlo_instruction *instruction) {
    tl_hlo_op reduce;
    if (!tl_hlo_op_read(&reduce, fusion->programs, fusion->program, instruction))
        return NAN;
    double flops = 0;
    for (size_t i = 0; i < reduce.operand_count / 2; i++)
        flops += tl_hlo_elements(&reduce.operands[i]);
    return flops;
}

static double output_bytes_of(const tl_hlo_op *fusion) {
    const tl_hlo_instruction *root = tl_hlo_root(fusion->program, fusion->called);
    tl_hlo_op tuple;
    if (!fusion->shape.is_tuple)
        return tl_hlo_bytes(&fusion->shape);
    return root && tl_text_is(root->opcode, "tuple") &&
                   tl_hlo_op_read(&tuple, fusion->programs, fusion->program, root)
               ? tl_hlo_operand_bytes(&tuple, true)
               : NAN;
}

const tl_hlo_fusion *tl_hlo_fusion_survey(const tl_hlo_op *op) {
    if (op->called->fusion)
        return op->called->fusion;
    tl_hlo_fusion *fusion = TL_ARENA_NEW(&op->programs->arena, tl_hlo_fusion, 1);
    fusion->category = "elementwise";
    size_t dots = 0;
    for (uint32_t i = op->called->first; i < op->called->end; i++) {
        const tl_hlo_instruction *inner = &op->program->instructions.items[i];
        if (tl_text_is(inner->opcode, "dot")) {
            fusion->dot = dots++ ? NULL : inner;
        } else if (tl_text_is(inner->opcode, "reduce")) {
            fusion->category = "reduce";
            fusion->flops += flops_of_reduce(op, inner);
        } else if (tl_fits_any(inner->opcode, arithmetic, tl_text_is)) {
            tl_hlo_shape shape = tl_hlo_shape_read(inner->shape, &op->programs->unpacker);
            fusion->flops += tl_hlo_elements(&shape);
        } else if (!tl_fits_any(inner->opcode, movement, tl_text_is)) {
            fusion->flops = NAN;
        }
    }
    if (dots)
        fusion->category = NULL;
    fusion->output_bytes = output_bytes_of(op);
    op->called->fusion = fusion;
    return fusion;
}

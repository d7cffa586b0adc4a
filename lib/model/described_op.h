/* Turns the calculator's options into the tags that a trace would have recorded. */
#ifndef TL_MODEL_DESCRIBED_OP_H
#define TL_MODEL_DESCRIBED_OP_H

#include "model/calculator.h"

/* Sets `name` to the op's, which is static or an operand, and appends its tags. */
bool tl_describe_op(const tl_calculator_settings *settings, tl_words operands, tl_text *name,
                    tl_buffer *tags, tl_error *error);

#endif

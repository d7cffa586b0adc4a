/* The ranges that PyTorch's emit_nvtx() puts around its ops, for NVTX and ROCTx alike:
 * "aten::mm, seq = 7, op_id = 12, sizes = [[2, 3], [3, 4]], input_op_ids = [(3,0), (0,-1)]". */
#ifndef TL_FORMATS_EMITTED_H
#define TL_FORMATS_EMITTED_H

#include "stream/event.h"

/* The texts lie in the range's. */
typedef struct {
    tl_kind kind; /* an op, or a range if record_function() or anything else made it */
    tl_text name;
    tl_text sequence, sizes; /* or absent */
} tl_emitted_range;

tl_emitted_range tl_read_emitted_range(tl_text text);

/* Whether a name is an op's rather than one that a user gave to a range. */
bool tl_is_op_name(tl_text name);

/* These append `seq` and `dims`, if the range has them. */
void tl_put_emitted_sequence(tl_buffer *tags, tl_text sequence);
void tl_put_emitted_dims(tl_buffer *tags, tl_text sizes);

#endif

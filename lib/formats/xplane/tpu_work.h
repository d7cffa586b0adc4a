/* What the stats of a TPU's instruction say about its work, as tags. */
#ifndef TL_FORMATS_XPLANE_TPU_WORK_H
#define TL_FORMATS_XPLANE_TPU_WORK_H

#include "stream/tags.h"

/* Absent or TL_MISSING where there is no such stat. */
typedef struct {
    tl_text name, category, path;
    tl_text breakdown; /* a MemoryAccessBreakdown message */
    int64_t flops, bytes;
} tl_tpu_instruction;

/* Appends `category` and `work`, which label its kernels. */
void tl_put_tpu_labels(tl_buffer *tags, const tl_tpu_instruction *instruction);

/* Appends `flops`, `moved` and `spec`, which stand for a model of its op. */
void tl_put_tpu_cost(tl_buffer *tags, const tl_tpu_instruction *instruction);

#endif

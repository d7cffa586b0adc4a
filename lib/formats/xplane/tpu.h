/* The line "XLA Ops" of a TPU core, which is the only source of its device time. */
#ifndef TL_FORMATS_XPLANE_TPU_H
#define TL_FORMATS_XPLANE_TPU_H

#include "formats/xplane/stream.h"

/* Writes an op for each run of an instruction, with kernels for its self time: a loop has one for
 * each gap between the instructions within it. Counts the line's events in the writer's `uid`. */
bool tl_xwriter_put_tpu_ops(tl_xwriter *writer, const tl_xline *line, tl_error *error);

#endif

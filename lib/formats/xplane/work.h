/* The work that an instruction does, as the tags that override the cost models: category, family,
 * flops, moved, spec and param.NAME. A multiply-add is two FLOPs, and each operand is moved once.
 */
#ifndef TL_FORMATS_XPLANE_WORK_H
#define TL_FORMATS_XPLANE_WORK_H

#include "formats/xplane/program.h"

/* Appends nothing for an instruction that has no model. */
void tl_put_hlo_work(tl_buffer *tags, const tl_hlo_op *op);

#endif

/* Which kernels each op launches, as JSON. */
#ifndef TL_DIFF_OP_MAP_H
#define TL_DIFF_OP_MAP_H

#include "table/sheet.h"

/* {op: [kernels]} for one side, from diff_stats. */
void tl_put_side_op_map(tl_buffer *json, const tl_sheet *stats, size_t side);

/* {op: {side: {"kernels": [...], "nn_module_parents": [...]}}}, in the order of the summary. */
void tl_put_op_map(tl_buffer *json, const tl_sheet *summary);

#endif

/* Collective kernels summed by rank and call, with no need to match them across ranks. */
#ifndef TL_COMM_ANALYSIS_H
#define TL_COMM_ANALYSIS_H

#include "table/summary.h"
#include "tree/trace.h"

/* The sheet coll_analysis of one trace, which the caller frees. It has no rows if the trace has no
 * collective kernel. */
tl_sheet *tl_coll_analysis(const tl_trace *trace);

/* The columns of that sheet and of nccl_summary_long, over the fields of comm/fields.h. */
extern const tl_column tl_call_summary_columns[];

/* The rows of those sheets, in order, for a job of `kernel_count` kernels. */
tl_groups tl_call_summary_rows(const tl_fields *fields, size_t kernel_count);

#endif

/* Collective kernels summed by rank and call, with no need to match them across ranks. */
#ifndef TL_COMM_ANALYSIS_H
#define TL_COMM_ANALYSIS_H

#include "table/field.h"
#include "tree/trace.h"

/* The sheet coll_analysis of one trace, which the caller frees. It has no rows if the trace has no
 * collective kernel. */
tl_sheet *tl_coll_analysis(const tl_trace *trace);

extern const tl_sheet_def tl_coll_analysis_def;

/* The fields and the rows of that sheet and of nccl_summary_long. */
extern const tl_field tl_call_summary_fields[];
tl_groups tl_call_summary_rows(const tl_items *kernels);

#endif

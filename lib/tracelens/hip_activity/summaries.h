/* The columns of kernel_summary, hip_summary and xla_top, which pool all GPUs and threads. */
#ifndef TL_TRACELENS_HIP_ACTIVITY_SUMMARIES_H
#define TL_TRACELENS_HIP_ACTIVITY_SUMMARIES_H

#include "table/field.h"

/* Features: what a summary groups by, besides the name. */
enum { TL_BY_CONFIGURATION = 1 << 0, TL_BY_STREAM = 1 << 1, TL_BY_OPERATION = 1 << 2 };

extern const tl_field tl_hip_summary_fields[], tl_xla_top_fields[];

#endif

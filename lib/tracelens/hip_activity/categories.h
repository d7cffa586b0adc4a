/* The categories of TraceLens's activity report, and the time of each on each GPU. */
#ifndef TL_TRACELENS_HIP_ACTIVITY_CATEGORIES_H
#define TL_TRACELENS_HIP_ACTIVITY_CATEGORIES_H

#include "tracelens/rocprof/records.h"

/* In the order in which they are tried. */
enum {
    TL_HIP_RCCL,
    TL_HIP_GEMM,
    TL_HIP_CK_BACKWARD,
    TL_HIP_CK_FORWARD,
    TL_HIP_COPY,
    TL_HIP_TRANSFORMER_ENGINE,
    TL_HIP_AITER_FORWARD,
    TL_HIP_AITER_BACKWARD,
    TL_HIP_FILL,
    TL_HIP_XLA,
    TL_HIP_CATEGORY_COUNT,
};

extern const tl_name_category tl_hip_categories[TL_HIP_CATEGORY_COUNT];
extern const tl_field tl_hip_category_fields[];

/* Appends the rows of each GPU, and then their means over the GPUs. */
void tl_add_hip_category_rows(tl_sheet *sheet, const tl_event_table *table,
                              const tl_indices *kernels, const tl_gpu_numbers *gpus);

#endif

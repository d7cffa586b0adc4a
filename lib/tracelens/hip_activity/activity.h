/* The kernels and HIP calls of a Perfetto trace, as TraceLens's activity report selects them. */
#ifndef TL_TRACELENS_HIP_ACTIVITY_ACTIVITY_H
#define TL_TRACELENS_HIP_ACTIVITY_ACTIVITY_H

#include "tracelens/rocprof/events.h"

/* The classes of kernels, in the order in which they are tried. */
enum {
    TL_ACTIVITY_RCCL,
    TL_ACTIVITY_GEMM,
    TL_ACTIVITY_CK_BACKWARD,
    TL_ACTIVITY_CK_FORWARD,
    TL_ACTIVITY_COPY,
    TL_ACTIVITY_TRANSFORMER_ENGINE,
    TL_ACTIVITY_AITER_FORWARD,
    TL_ACTIVITY_AITER_BACKWARD,
    TL_ACTIVITY_FILL,
    TL_ACTIVITY_XLA,
    TL_ACTIVITY_CLASS_COUNT
};

extern const tl_name_category tl_activity_classes[TL_ACTIVITY_CLASS_COUNT];

/* A kernel or a call. Calls have no GPU and no class. */
typedef struct {
    uint32_t node;
    tl_id name; /* a label */
    uint32_t gpu;
    uint8_t class_of;
    bool too_short;
} tl_activity;

typedef TL_VECTOR(tl_activity) tl_activities;

/* category_summary, which has no columns if there is no GPU. */
tl_sheet *tl_activity_categories(const tl_report *report, const tl_activities *kernels,
                                 size_t gpu_count);

/* What a summary groups by, besides the name. */
enum { TL_BY_CONFIGURATION = 1 << 0, TL_BY_STREAM = 1 << 1, TL_BY_OPERATION = 1 << 2 };

/* kernel_summary or hip_summary, over some of the activities; with no columns if over none. */
tl_sheet *tl_activity_summary(const tl_report *report, const char *name, const tl_activities *all,
                              const tl_indices *chosen, unsigned grouping, int64_t baseline_ns);

/* xla_top, with every row. */
tl_sheet *tl_activity_top(const tl_report *report, const tl_activities *all,
                          const tl_indices *chosen);

#endif

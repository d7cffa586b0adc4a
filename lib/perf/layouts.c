#include "perf/layouts.h"

extern const tl_layout tl_layout_digest, tl_layout_job, tl_layout_findings, tl_layout_genesis,
    tl_layout_hip_activity, tl_layout_hip_api, tl_layout_inference, tl_layout_jax,
    tl_layout_jax_analysis, tl_layout_jax_stages, tl_layout_memory_copy, tl_layout_phases,
    tl_layout_pictures, tl_layout_rocprof;

const tl_layout *const tl_known_layouts[] = {
    &tl_layout_digest,     &tl_layout_findings,  &tl_layout_genesis,     &tl_layout_hip_activity,
    &tl_layout_hip_api,    &tl_layout_inference, &tl_layout_jax,         &tl_layout_jax_analysis,
    &tl_layout_jax_stages, &tl_layout_job,       &tl_layout_memory_copy, &tl_layout_phases,
    &tl_layout_pictures,   &tl_layout_rocprof,   &tl_layout_standard,    NULL,
};

/* The findings come late, since they are worked out beside the others. */
const tl_layout *const tl_summary_layouts[] = {&tl_layout_standard, &tl_layout_phases,
                                               &tl_layout_digest, &tl_layout_findings, NULL};

const tl_layout *const tl_page_layouts[] = {&tl_layout_standard, &tl_layout_phases,
                                            &tl_layout_digest,   &tl_layout_findings,
                                            &tl_layout_pictures, NULL};

const tl_layout *const tl_screen_layouts[] = {&tl_layout_standard, &tl_layout_digest, NULL};

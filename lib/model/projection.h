/* What a step of a transformer would take on a GPU, with no trace. */
#ifndef TL_MODEL_PROJECTION_H
#define TL_MODEL_PROJECTION_H

#include "model/workload.h"
#include "table/writer.h"

typedef enum { TL_PROJECT_DECODE, TL_PROJECT_PREFILL, TL_PROJECT_TRAINING } tl_projected_phase;

typedef struct {
    tl_workload_settings workload;
    int phase; /* a tl_projected_phase */
    int64_t batch;
    tl_words sheets;
} tl_projection_settings;

/* `gpu_choice` is as for tl_gpu_choose(). */
bool tl_project(const tl_projection_settings *settings, const char *gpu_choice, tl_output *output,
                tl_error *error);

extern const tl_sheet_def *const tl_projection_sheets[];

#endif

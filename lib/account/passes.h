/* A trace's steps as passes through the model of --model-config. */
#ifndef TL_ACCOUNT_PASSES_H
#define TL_ACCOUNT_PASSES_H

#include "account/account.h"
#include "model/costs.h"
#include "model/pass.h"

typedef struct {
    uint32_t step; /* a place in the GPU's steps; 0 if it has none */
    tl_pass pass;
} tl_step_pass;

typedef TL_VECTOR(tl_step_pass) tl_step_passes;

/* From --tokens, else from an engine's labels; in order of step. A step has none if a part of its
 * work is missing or has no known size. The caller releases the vector. */
tl_step_passes tl_passes_of(const tl_account *account, const tl_gpu_account *gpu,
                            const tl_costs *costs);

/* Fails if the workload has a model, and the trace does not say enough to apply it. */
bool tl_check_workload(const tl_account *account, const tl_stated_workload *workload,
                       tl_error *error);

/* Appends a #warning if the model's figures are estimates, or cannot be those of the trace. */
void tl_warn_of_workload(tl_buffer *buffer, const tl_account *account, const tl_costs *costs);

#endif

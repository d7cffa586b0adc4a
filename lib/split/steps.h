/* The steps that a trace is cut along, and figures about some of them. */
#ifndef TL_SPLIT_STEPS_H
#define TL_SPLIT_STEPS_H

#include "tree/serving/steps.h"

/* A labelled range; or one turn of a loop, whose `event` is its first call and whose label has
 * TL_TIER_NONE. */
typedef tl_engine_step tl_step;
typedef tl_engine_steps tl_steps;

/* Steps by their places: from `first`, and before `end`. */
typedef struct {
    uint32_t first, end;
} tl_step_range;

typedef TL_VECTOR(tl_step_range) tl_step_ranges;

static inline int64_t tl_step_requests(const tl_step *step) {
    return step->label.context.requests + step->label.generation.requests;
}

static inline bool tl_step_prefills(const tl_step *step) {
    return step->label.context.requests > 0;
}

static inline bool tl_step_only_decodes(const tl_step *step) {
    return tl_phase_of(&step->label) == TL_PHASE_DECODE;
}

/* Appends each place of the range. */
void tl_list_steps(tl_indices *places, tl_step_range range);

/* The means are rounded down. */
typedef struct {
    int64_t counts[TL_PHASE_COUNT];
    int64_t mean_batch_size, mean_requests;
} tl_step_mix;

tl_step_mix tl_mix_of(const tl_steps *steps, const tl_indices *places);

/* Appends prefill_A_prefilldecode_B_decode_C_bsD_concE. */
void tl_put_mix(tl_buffer *name, tl_step_mix mix);

/* The ProfilerStep#N ranges of a forest. */
tl_steps tl_profiler_steps_of(const tl_forest *forest);

/* loop.c. The turns of the outermost loop that launches GPU work; none if there is no loop. */
tl_steps tl_loop_steps_of(const tl_forest *forest);

#endif

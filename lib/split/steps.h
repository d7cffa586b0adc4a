/* The steps that a trace is cut along, and figures about some of them. */
#ifndef TL_SPLIT_STEPS_H
#define TL_SPLIT_STEPS_H

#include "tree/serving/steps.h"

/* Steps by their places: from `first`, and before `end`. */
typedef struct {
    uint32_t first, end;
} tl_step_range;

typedef TL_VECTOR(tl_step_range) tl_step_ranges;

static inline uint32_t tl_range_length(tl_step_range range) {
    return range.end - range.first;
}

/* A step that no engine has labelled: its label has TL_TIER_NONE. */
static inline tl_engine_step tl_unlabelled_step(tl_interval time, uint32_t record) {
    return (tl_engine_step){time, record, tl_parse_step_label(TL_TEXT(""))};
}

static inline int64_t tl_step_requests(const tl_engine_step *step) {
    return step->label.context.requests + step->label.generation.requests;
}

static inline bool tl_step_prefills(const tl_engine_step *step) {
    return step->label.context.requests > 0;
}

static inline bool tl_step_only_decodes(const tl_engine_step *step) {
    return tl_phase_of(&step->label) == TL_PHASE_DECODE;
}

/* Appends each place of the range. */
void tl_list_steps(tl_indices *places, tl_step_range range);

/* The means are rounded down. */
typedef struct {
    int64_t counts[TL_PHASE_COUNT];
    int64_t mean_batch_size, mean_requests;
} tl_step_mix;

tl_step_mix tl_mix_of(const tl_engine_steps *steps, const tl_indices *places);

/* Appends prefill_A_prefilldecode_B_decode_C_bsD_concE. */
void tl_put_mix(tl_buffer *name, tl_step_mix mix);

/* The steps that tl-tree finds, each with the first engine's label that begins in it. The `event`
 * of one is its range, else its first op or call, else TL_NONE. */
tl_engine_steps tl_found_steps_of(const tl_forest *forest);

/* The steps of an engine's labels. To TraceLens a mixed step that does not tell its sides apart is
 * one that only prefills. */
tl_engine_steps tl_labelled_steps_of(const tl_forest *forest, bool as_tracelens);

/* The step of tl-tree that one begins in; or NULL. */
const tl_host_step *tl_host_step_of(const tl_forest *forest, const tl_engine_step *step);

/* Of its event; absent if it has none. */
tl_text tl_step_name(const tl_forest *forest, const tl_engine_step *step);
tl_text tl_step_pid(const tl_forest *forest, const tl_engine_step *step);

/* loop.c. The steps that TraceLens finds without labels: the turns of the outermost loop that
 * launches GPU work; none if there is no loop. The `event` of a turn is its first call. */
tl_engine_steps tl_loop_steps_of(const tl_forest *forest);

#endif

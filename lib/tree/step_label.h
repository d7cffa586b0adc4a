/* The labels that serving engines (vLLM, SGLang, TensorRT-LLM, ATOM, xDiT) give their steps and
 * captures. */
#ifndef TL_TREE_STEP_LABEL_H
#define TL_TREE_STEP_LABEL_H

#include "base/text.h"

/* The steps of a trace are its labels of the highest tier that it has. */
typedef enum { TL_TIER_NONE, TL_TIER_NATIVE, TL_TIER_DETAILED } tl_step_tier;

typedef enum {
    TL_PHASE_IDLE,
    TL_PHASE_PREFILL,
    TL_PHASE_DECODE,
    TL_PHASE_MIXED,
    TL_PHASE_COUNT
} tl_step_phase;

/* The requests on one side of a step. Each brings q new tokens and attends to k keys. */
typedef struct {
    int64_t requests;
    int64_t sq, sk, sqsq, sqsk; /* the sums of q, k, q * q and q * k */
} tl_step_side;

/* Fields that a label does not give are 0. None is negative, and any two add without overflow. */
typedef struct {
    tl_step_tier tier;
    bool has_sums; /* it gives all that an attention model needs */
    tl_step_side context, generation;
    int64_t batch_size; /* tokens in the step */
    bool is_mixed;      /* it says so without telling its two sides apart */
    bool is_numbered;
    int64_t number;
} tl_step_label;

/* A name that is no label has TL_TIER_NONE. It counts as one decoded token, as does a label whose
 * fields cannot be read. */
tl_step_label tl_parse_step_label(tl_text name);

tl_step_phase tl_phase_of(const tl_step_label *label);

/* "idle", "prefill_only", "decode_only" or "prefilldecode". */
const char *tl_phase_name(tl_step_phase phase);

/* As the label `phase` spells it: "other", "prefill", "decode" or "mixed". */
const char *tl_phase_word(tl_step_phase phase);

/* Reads capture_SIZE_MODE. `mode` lies in `name`. */
bool tl_parse_capture_label(tl_text name, int64_t *batch_size, tl_text *mode);

#endif

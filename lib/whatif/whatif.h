/* tl-whatif: events in, the same events at the times that a change would give them out. */
#ifndef TL_WHATIF_WHATIF_H
#define TL_WHATIF_WHATIF_H

#include "account/load.h"
#include "causes/predict.h"

typedef struct {
    tl_words scales, ranks;
    bool text;
    tl_account_settings account;
    tl_filter_settings filter;
} tl_whatif_settings;

bool tl_whatif(tl_words files, const tl_whatif_settings *settings, tl_error *error);

/* The prediction for a whole job, without a word of output. Returns the number of its traces; 0 if
 * they cannot be read, or do not communicate. Call it while no other thread runs. */
size_t tl_predict_job(tl_words files, const tl_whatif_settings *settings, tl_prediction *step);

#endif

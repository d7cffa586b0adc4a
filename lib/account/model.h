/* tl-model's job: the costs of a trace's ops, the cost of one op, a projection, or the list of
 * models. */
#ifndef TL_ACCOUNT_MODEL_H
#define TL_ACCOUNT_MODEL_H

#include "account/load.h"
#include "model/calculator.h"
#include "model/projection.h"

typedef struct {
    int op_set; /* a tl_op_set */
    bool list;
    tl_calculator_settings calculator;
    tl_projection_settings projection;
    tl_load_settings load;
    tl_account_settings account;
    tl_filter_settings filter;
} tl_model_settings;

/* For a calculation, the one "file" is the name of the op. */
bool tl_model_run(tl_words files, const tl_model_settings *settings, tl_error *error);

#endif

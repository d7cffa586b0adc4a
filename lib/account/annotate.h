/* tl-model's stream: each op's line gains its cost as tags, and each GPU event's its labels. */
#ifndef TL_ACCOUNT_ANNOTATE_H
#define TL_ACCOUNT_ANNOTATE_H

#include "account/load.h"
#include "model/cost.h"

bool tl_annotate(tl_words files, tl_load_settings load, const tl_account_settings *settings,
                 tl_op_set set, tl_output *output, tl_error *error);

#endif

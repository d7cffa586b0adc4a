/* The built-in ops and GPUs, as sheets. */
#ifndef TL_MODEL_LIST_H
#define TL_MODEL_LIST_H

#include "base/output.h"
#include "model/cost.h"
#include "table/field.h"

extern const tl_sheet_def *const tl_model_list_sheets[];

/* Writes a source with the sheets `ops` and `gpus`. */
bool tl_list_models(tl_op_set set, tl_words sheets, tl_output *output, tl_error *error);

#endif

/* Adds the tags of their cost to the op lines of a stream. */
#ifndef TL_MODEL_ANNOTATE_H
#define TL_MODEL_ANNOTATE_H

#include "base/output.h"
#include "model/cost.h"
#include "stream/filter.h"

/* Holds one outermost op at a time, because the kernels below an op say part of its cost. */
bool tl_annotate(tl_words files, tl_op_set set, bool partial, tl_output *output, tl_error *error);

#endif

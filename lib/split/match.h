/* tl-split --match: the pieces and the reports for the best pair of blocks in each phase. */
#ifndef TL_SPLIT_MATCH_H
#define TL_SPLIT_MATCH_H

#include "base/output.h"
#include "split/split.h"

/* Writes those into the folder, and the report's sheet to an open output. */
bool tl_split_match(tl_words files, const tl_split_settings *settings, tl_output *output,
                    tl_error *error);

#endif

/* tl-select's job: the chosen subtrees of each source, as a stream or as plain columns. It holds
 * only a source's marks, until the first tree comes, and the lines above the current one. */
#ifndef TL_SELECT_SELECT_H
#define TL_SELECT_SELECT_H

#include "stream/filter.h"

/* Criteria of one sort are alternatives; those of different sorts must all hold. */
typedef struct {
    tl_filter_settings filter;
    tl_words steps, ranges, modules, ops;
    const char *from, *to;
    const char *step_marker;
    bool forward, backward;
    bool ancestors, frames, memory;
    tl_words kinds;
    const char *fields;
    bool header;
} tl_select_settings;

bool tl_select(tl_words files, const tl_select_settings *settings, tl_error *error);

#endif

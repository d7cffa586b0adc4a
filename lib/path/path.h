/* tl-path's job: for each source, the sheets that say why its GPU waits. */
#ifndef TL_PATH_PATH_H
#define TL_PATH_PATH_H

#include "account/load.h"
#include "stream/filter.h"
#include "table/field.h"

extern const tl_sheet_def *const tl_path_sheets[];

typedef struct {
    tl_filter_settings filter;
    tl_account_settings account;
    tl_words sheets;        /* the only ones to write; none means all */
    tl_words steps, ranges; /* the windows of the critical path */
    int64_t top;            /* -1 for all */
    bool no_frames;
} tl_path_settings;

bool tl_path(tl_words files, const tl_path_settings *settings, tl_error *error);

#endif

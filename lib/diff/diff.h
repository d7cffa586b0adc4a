/* The whole job of tl-diff: read two traces, align them, and write what was asked for. */
#ifndef TL_DIFF_DIFF_H
#define TL_DIFF_DIFF_H

#include "account/load.h"
#include "stream/filter.h"
#include "table/field.h"

extern const tl_sheet_def *const tl_diff_sheets[];

typedef struct {
    tl_filter_settings filter;
    tl_account_settings account;
    tl_words sheets; /* none for the usual ones */
    tl_words keys;   /* each a list with commas */
    int64_t top;     /* rows of the ranked sheets; negative for the usual number */
    const char *folder;
    bool tree, only_gpu, frames, pseudo_ops, timeline;
} tl_diff_settings;

/* Two files are a run each, of any number of ranks; one file, or none, holds two traces. */
bool tl_diff(tl_words files, const tl_diff_settings *settings, tl_error *error);

#endif

/* The whole job of tl-fuse: read the traces of many ranks, and write them as one for a viewer. */
#ifndef TL_FUSE_FUSE_H
#define TL_FUSE_FUSE_H

#include "fuse/selection.h"
#include "stream/filter.h"

typedef struct {
    tl_filter_settings filter;
    tl_fuse_selection selection;
    bool by_place, align_clocks, tracks;
    int64_t memory_limit;
} tl_fuse_settings;

/* `files` may hold folders and patterns. */
bool tl_fuse(tl_words files, const tl_fuse_settings *settings, tl_error *error);

#endif

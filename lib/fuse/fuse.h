/* Fuses the traces of many ranks into one, for a viewer. */
#ifndef TL_FUSE_FUSE_H
#define TL_FUSE_FUSE_H

#include "fuse/filter.h"
#include "stream/reader.h"

typedef struct {
    tl_fuse_filter filter;
    bool by_place, align_clocks;
    int64_t memory_limit;
} tl_fuse_settings;

/* Reads the files, folders and patterns in `operands`, and writes the fused trace. */
bool tl_fuse(tl_words operands, const tl_fuse_settings *settings, const tl_filter_settings *io,
             tl_error *error);

#endif

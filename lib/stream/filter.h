/* The options of every program that reads a stream. */
#ifndef TL_STREAM_FILTER_H
#define TL_STREAM_FILTER_H

#include "base/options.h"

typedef struct {
    const char *output;
    bool partial;
} tl_filter_settings;

extern const tl_option tl_filter_options[];

#endif

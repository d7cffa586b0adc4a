/* Traces that come in a zip archive. */
#ifndef TL_SPLIT_UNZIP_H
#define TL_SPLIT_UNZIP_H

#include "base/error.h"

/* The descriptor of a temporary file that holds the archive's first JSON file; -1 on failure. */
int tl_unzip_trace(const char *path, tl_error *error);

#endif

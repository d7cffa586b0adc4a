/* The input of a user's filter. libtl holds no reader of any profiler's format, so that a filter
 * needs none of their libraries; it starts tl-parse or tl-tree for input that has not been through
 * them. */
#ifndef TL_PUBLIC_INPUT_H
#define TL_PUBLIC_INPUT_H

#include "base/process.h"
#include "stream/reader.h"

/* It must not move while it is open. */
typedef struct {
    tl_reader *reader;
    /* Private. */
    tl_input stream;
    tl_input original; /* once it is being copied to the child, having been looked at */
    const char *program;
    pid_t child;
    pthread_t copier;
    int pipe; /* to the child; -1 unless the copier runs */
} tl_filter_input;

/* `path` is as for tl_input_open(). Close the input even on failure. */
bool tl_filter_input_open(tl_filter_input *input, const char *path, size_t place, tl_stage wanted,
                          bool frames, bool partial, tl_error *error);

/* Awaits the child, or stops it if `error` holds a failure. Does nothing to an input of all zeros.
 */
bool tl_filter_input_close(tl_filter_input *input, tl_error *error);

#endif

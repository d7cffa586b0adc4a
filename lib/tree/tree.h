/* The stream that tl-tree writes: events in, the same events out in tree order. */
#ifndef TL_TREE_TREE_H
#define TL_TREE_TREE_H

#include "base/output.h"
#include "stream/reader.h"

typedef struct {
    bool frames, memory; /* for tl-parse, should it be started */
    int64_t memory_limit;
    const char *capture; /* a folder of graph captures, or NULL */
    bool pseudo_ops;
    bool serving; /* pseudo ops, if the trace is a serving engine's */
    bool lean;
} tl_tree_settings;

/* Writes to an open output, which the caller closes. */
bool tl_tree_run(tl_words files, const tl_tree_settings *settings, bool partial, tl_output *output,
                 tl_error *error);

#endif

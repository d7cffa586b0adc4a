/* Opens a filter's input, and starts the earlier stages that it has not been through:
 * tl-parse for a raw trace, tl-tree for events out of tree order, tl-perf for sheets. */
#ifndef TL_STREAM_UPSTREAM_H
#define TL_STREAM_UPSTREAM_H

#include "base/options.h"
#include "stream/stage.h"

/* What a filter needs of its input. */
typedef struct {
    tl_stage stage;
    bool partial;   /* a stream that was cut off is no error */
    bool or_sheets; /* sheets, and what tl-parse makes sheets of, pass as they are */
    /* The rest become options of the earlier stages, should they be started. Of tl-parse: */
    bool frames, memory, raw, only_kernels, rank_zero;
    /* Of tl-tree: */
    bool pseudo_ops, serving;
    const char *capture;
    const int64_t *memory_limit;
    /* Of tl-perf: */
    tl_words perf_options;
} tl_needs;

typedef struct tl_upstream tl_upstream;

/* `path` is as for tl_input_open(). `place` is the rank of a trace that has no other. */
tl_upstream *tl_upstream_open(const char *path, size_t place, const tl_needs *needs,
                              tl_error *error);

tl_input *tl_upstream_input(tl_upstream *upstream);

/* Awaits the stages if the input was read to its end, else stops them. False if one failed. */
bool tl_upstream_close(tl_upstream *upstream, bool at_end, tl_error *error);

#endif

/* Which ranks and events go into a fused trace. */
#ifndef TL_FUSE_SELECTION_H
#define TL_FUSE_SELECTION_H

#include "account/kernel_names.h"
#include "base/options.h"
#include "stream/event.h"

/* An event must meet each of the last three that is set. With none set, all events stay but frames
 * and the profiler's own span. */
typedef struct {
    const char *ranks; /* such as "0,4-7"; NULL for all */
    bool frames;
    bool collectives;    /* only collective kernels and their annotations */
    tl_words categories; /* any of these */
    tl_words names;      /* a name that contains any of these, in any case */
} tl_fuse_selection;

/* Fails if the list of ranks cannot be read. */
bool tl_fuse_check_ranks(const tl_fuse_selection *selection, tl_error *error);

bool tl_fuse_keeps_rank(const tl_fuse_selection *selection, uint32_t rank);

/* Whether it chooses among events, so that flows and names may lose what they refer to. */
bool tl_fuse_chooses_events(const tl_fuse_selection *selection);

bool tl_fuse_keeps_event(const tl_fuse_selection *selection, tl_known_kernels *kernels,
                         const tl_event *event);

#endif

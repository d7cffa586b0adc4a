/* The tags that tell one event from its likes, as tl-tree and the node table look for them. */
#ifndef TL_TREE_TAGS_H
#define TL_TREE_TAGS_H

#include "stream/tags.h"

typedef enum {
    /* What tree order adds, and adds afresh each time. */
    TL_TAG_PLACE,
    TL_TAG_LAST,
    TL_TAG_OP,
    TL_TAG_GPU,
    /* What it adds only where it is missing. */
    TL_TAG_FORWARD,
    TL_TAG_STEP,
    TL_TAG_RECOMPUTE,
    TL_TAG_BLEEDS,
    /* The profiler's ids. */
    TL_TAG_CORRELATION,
    TL_TAG_EXTERNAL,
    TL_TAG_SEQUENCE,
    TL_TAG_RAW,
    /* These are noticed, but are the same for like events. */
    TL_TAG_DIMS,
    TL_TAG_CATEGORY,
    TL_TAG_PSEUDO,
    TL_TAG_COUNT
} tl_tree_tag;

/* The value of each; absent for one that is not there. */
typedef struct {
    tl_text values[TL_TAG_COUNT];
    tl_text common; /* the longest run of tags that are the same for like events */
} tl_tree_tags;

/* Picks them out in one pass, and returns the tags without those before `first_kept`. That text
 * lies in `tags`, or replaces the content of `scratch`. */
tl_text tl_tree_tags_pick(tl_text tags, tl_tree_tag first_kept, tl_tree_tags *found,
                          tl_buffer *scratch);

#endif

/* The tags that tell one event from its likes, as tl-tree and the node table look for them. */
#ifndef TL_TREE_TAGS_H
#define TL_TREE_TAGS_H

#include "base/intern.h"
#include "stream/event.h"

typedef enum {
    /* What tree order adds, and adds afresh each time. */
    TL_TAG_PLACE,
    TL_TAG_LAST,
    TL_TAG_OP,
    TL_TAG_GPU,
    /* What it adds only where it is missing. */
    TL_TAG_STEP,
    TL_TAG_FORWARD,
    TL_TAG_RECOMPUTE,
    TL_TAG_BLEEDS,
    /* The profiler's ids. */
    TL_TAG_CORRELATION,
    TL_TAG_EXTERNAL,
    TL_TAG_SEQUENCE,
    TL_TAG_DISPATCH_ID,
    TL_TAG_RAW,
    /* These are noticed, but are the same for like events. */
    TL_TAG_DIMS,
    TL_TAG_CATEGORY,
    TL_TAG_PSEUDO,
    TL_TAG_COUNT
} tl_tree_tag;

/* Defined here, so that they are compared as constants. */
static const tl_text tl_tree_tag_keys[TL_TAG_COUNT] = {
    [TL_TAG_PLACE] = TL_STATIC_TEXT("place="),
    [TL_TAG_LAST] = TL_STATIC_TEXT("last="),
    [TL_TAG_OP] = TL_STATIC_TEXT("op="),
    [TL_TAG_GPU] = TL_STATIC_TEXT("gpu="),
    [TL_TAG_FORWARD] = TL_STATIC_TEXT("fwd="),
    [TL_TAG_STEP] = TL_STATIC_TEXT("step="),
    [TL_TAG_RECOMPUTE] = TL_STATIC_TEXT("recompute="),
    [TL_TAG_BLEEDS] = TL_STATIC_TEXT("bleeds="),
    [TL_TAG_CORRELATION] = TL_STATIC_TEXT("corr="),
    [TL_TAG_EXTERNAL] = TL_STATIC_TEXT("ext="),
    [TL_TAG_SEQUENCE] = TL_STATIC_TEXT("seq="),
    [TL_TAG_DISPATCH_ID] = TL_STATIC_TEXT("dispatch="),
    [TL_TAG_RAW] = TL_STATIC_TEXT("raw="),
    [TL_TAG_DIMS] = TL_STATIC_TEXT("dims="),
    [TL_TAG_CATEGORY] = TL_STATIC_TEXT("cat="),
    [TL_TAG_PSEUDO] = TL_STATIC_TEXT("pseudo="),
};

/* The value of each; absent for one that is not there. */
typedef struct {
    tl_text values[TL_TAG_COUNT];
    tl_text common; /* the tags between the ids at the start and those of tree order at the end */
    tl_id id;       /* of that text, if it was interned and holds only tags from TL_TAG_DIMS on */
} tl_tree_tags;

static inline tl_tree_tag tl_link_tag(tl_kind kind) {
    return kind == TL_KIND_OP ? TL_TAG_SEQUENCE : TL_TAG_CORRELATION;
}

/* The seq of an op, the corr of anything else; or TL_MISSING. */
static inline int64_t tl_link_of(tl_kind kind, const tl_tree_tags *found) {
    return tl_value_integer(found->values[tl_link_tag(kind)], TL_MISSING);
}

/* The same, from tags that have not been looked through. */
int64_t tl_link_among(tl_kind kind, tl_text tags);

/* Whether the tags that a picker looked through are the profiler's ids and then the common ones. */
bool tl_is_ids_then_common(tl_text tags, const tl_tree_tags *found);

/* Looks at every tag, and returns them without those before `first_kept`, in place of the content
 * of `kept`. */
tl_text tl_tree_tags_scan(tl_text tags, tl_tree_tag first_kept, tl_tree_tags *found,
                          tl_buffer *kept);

/* Like events have the same common tags, so those are looked through once and then known by their
 * id. It borrows `strings`, and adds to them while they hold under `most_bytes`. */
typedef struct {
    tl_strings *strings;
    size_t most_bytes;
    /* Private. */
    TL_VECTOR(struct tl_common_tags) known; /* by id */
    tl_buffer kept;
} tl_tag_picker;

void tl_tag_picker_free(tl_tag_picker *picker);

/* The same result, but quickly, for a `first_kept` of TL_TAG_STEP, TL_TAG_FORWARD or TL_TAG_DIMS.
 * The text lies in `tags`, or lasts until the next call. */
tl_text tl_tree_tags_pick(tl_tag_picker *picker, tl_text tags, tl_tree_tag first_kept,
                          tl_tree_tags *found);

#endif

#include "tree/tags.h"

#define KEY(literal)                                                                               \
    { literal "=", sizeof(literal) }

static const tl_text keys[TL_TAG_COUNT] = {
    [TL_TAG_PLACE] = KEY("place"),
    [TL_TAG_LAST] = KEY("last"),
    [TL_TAG_OP] = KEY("op"),
    [TL_TAG_GPU] = KEY("gpu"),
    [TL_TAG_FORWARD] = KEY("fwd"),
    [TL_TAG_STEP] = KEY("step"),
    [TL_TAG_RECOMPUTE] = KEY("recompute"),
    [TL_TAG_BLEEDS] = KEY("bleeds"),
    [TL_TAG_CORRELATION] = KEY("corr"),
    [TL_TAG_EXTERNAL] = KEY("ext"),
    [TL_TAG_SEQUENCE] = KEY("seq"),
    [TL_TAG_RAW] = KEY("raw"),
    [TL_TAG_DIMS] = KEY("dims"),
    [TL_TAG_CATEGORY] = KEY("cat"),
    [TL_TAG_PSEUDO] = KEY("pseudo"),
};

/* This runs for every tag of every line. Unrolled, it becomes a few comparisons of constants. */
static inline tl_tree_tag identify(tl_text field) {
#pragma GCC unroll 16
    for (tl_tree_tag tag = 0; tag < TL_TAG_COUNT; tag++)
        if (field.size >= keys[tag].size && memcmp(field.data, keys[tag].data, keys[tag].size) == 0)
            return tag;
    return TL_TAG_COUNT;
}

tl_text tl_tree_tags_pick(tl_text tags, tl_tree_tag first_kept, tl_tree_tags *found,
                          tl_buffer *scratch) {
    *found = (tl_tree_tags){0};
    scratch->size = 0;
    /* The kept tags since the last gap. They are copied only if there is a gap among the kept. */
    tl_text run = TL_ABSENT;
    for (tl_text field; tl_text_split(&tags, '\t', &field);) {
        tl_tree_tag tag = identify(field);
        if (tag != TL_TAG_COUNT)
            found->values[tag] = tl_text_after(field, keys[tag].size);
        if (tag < first_kept)
            continue;
        if (run.data && run.data + run.size + 1 == field.data) {
            run.size += field.size + 1;
            continue;
        }
        if (run.data) {
            tl_put(scratch, run);
            tl_put_char(scratch, '\t');
        }
        run = field;
    }
    if (!scratch->size)
        return run;
    tl_put(scratch, run);
    return tl_buffer_text(scratch);
}

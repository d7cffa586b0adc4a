#include "tree/tags.h"

static const tl_text keys[TL_TAG_COUNT] = {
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
    [TL_TAG_RAW] = TL_STATIC_TEXT("raw="),
    [TL_TAG_DIMS] = TL_STATIC_TEXT("dims="),
    [TL_TAG_CATEGORY] = TL_STATIC_TEXT("cat="),
    [TL_TAG_PSEUDO] = TL_STATIC_TEXT("pseudo="),
};

/* This runs for every tag of every line. Unrolled, it becomes a few comparisons of constants. */
static inline tl_tree_tag identify(tl_text field) {
    char initial = (char)(field.size ? field.data[0] : 0);
#pragma GCC unroll 16
    for (tl_tree_tag tag = 0; tag < TL_TAG_COUNT; tag++)
        if (initial == keys[tag].data[0] && field.size >= keys[tag].size &&
            memcmp(field.data, keys[tag].data, keys[tag].size) == 0)
            return tag;
    return TL_TAG_COUNT;
}

tl_text tl_tree_tags_pick(tl_text tags, tl_tree_tag first_kept, tl_tree_tags *found,
                          tl_buffer *scratch) {
    *found = (tl_tree_tags){0};
    scratch->size = 0;
    /* The kept tags since the last gap. They are copied only if there is a gap among the kept. */
    tl_text run = TL_ABSENT;
    const char *common_start = tags.data;
    for (tl_text field; tl_text_split(&tags, '\t', &field);) {
        tl_tree_tag tag = identify(field);
        if (tag != TL_TAG_COUNT)
            found->values[tag] = tl_text_after(field, keys[tag].size);
        if (tag < TL_TAG_DIMS)
            common_start = tags.data;
        else if ((size_t)(field.data - common_start) + field.size > found->common.size)
            found->common = tl_text_between(common_start, field.data + field.size);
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

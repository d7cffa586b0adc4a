#include "tree/tags.h"

/* This runs for every tag of every line. Unrolled, it becomes a few comparisons of constants. */
static inline tl_tree_tag identify(tl_text field) {
    char initial = (char)(field.size ? field.data[0] : 0);
#pragma GCC unroll 16
    for (tl_tree_tag tag = 0; tag < TL_TAG_COUNT; tag++)
        if (initial == tl_tree_tag_keys[tag].data[0] && field.size >= tl_tree_tag_keys[tag].size &&
            memcmp(field.data, tl_tree_tag_keys[tag].data, tl_tree_tag_keys[tag].size) == 0)
            return tag;
    return TL_TAG_COUNT;
}

enum { NOTICED_COUNT = TL_TAG_COUNT - TL_TAG_DIMS };

struct tl_common_tags {
    bool examined;
    bool plain; /* it holds no tag before TL_TAG_DIMS */
    tl_text noticed[NOTICED_COUNT];
};

void tl_tag_picker_free(tl_tag_picker *picker) {
    TL_RELEASE(picker->known);
    tl_buffer_free(&picker->kept);
}

static tl_text value_of(tl_text field, tl_tree_tag tag) {
    return (tl_text){field.data + tl_tree_tag_keys[tag].size,
                     field.size - tl_tree_tag_keys[tag].size};
}

tl_text tl_tree_tags_scan(tl_text tags, tl_tree_tag first_kept, tl_tree_tags *found,
                          tl_buffer *kept) {
    *found = (tl_tree_tags){.id = TL_NONE};
    kept->size = 0;
    for (tl_text field; tl_text_split(&tags, '\t', &field);) {
        tl_tree_tag tag = identify(field);
        if (tag != TL_TAG_COUNT)
            found->values[tag] = value_of(field, tag);
        if (tag >= first_kept) {
            tl_put_char(kept, '\t');
            tl_put(kept, field);
        }
    }
    return tl_text_after(tl_buffer_text(kept), 1);
}

int64_t tl_link_among(tl_kind kind, tl_text tags) {
    tl_text value = TL_ABSENT;
    for (tl_text field; tl_text_split(&tags, '\t', &field);)
        if (identify(field) == tl_link_tag(kind))
            value = value_of(field, tl_link_tag(kind));
    return tl_value_integer(value, TL_MISSING);
}

bool tl_is_ids_then_common(tl_text tags, const tl_tree_tags *found) {
    for (tl_tree_tag tag = 0; tag < TL_TAG_CORRELATION; tag++)
        if (found->values[tag].data)
            return false;
    return !found->common.size || tl_text_end(found->common) == tl_text_end(tags);
}

/* Takes the ids from the start of `common`. */
static void pick_first(tl_tree_tags *found) {
    for (tl_tree_tag tag;
         (tag = identify(found->common)) >= TL_TAG_CORRELATION && tag < TL_TAG_DIMS;) {
        tl_text field = TL_ABSENT;
        tl_text_split(&found->common, '\t', &field);
        found->values[tag] = value_of(field, tag);
    }
}

/* Takes tags from its end, and returns the end of the last that is kept; or NULL if one that is not
 * kept comes before that. */
static const char *pick_last(tl_tree_tags *found, tl_tree_tag first_kept, const char *start) {
    const char *kept_end = NULL;
    while (found->common.size) {
        const char *end = found->common.data + found->common.size;
        const char *tab = memrchr(found->common.data, '\t', found->common.size);
        tl_text field = tl_text_between(tab ? tab + 1 : found->common.data, end);
        tl_tree_tag tag = identify(field);
        if (tag >= TL_TAG_DIMS)
            return kept_end ? kept_end : end;
        if (tag < first_kept && kept_end)
            return NULL;
        kept_end = kept_end || tag < first_kept ? kept_end : end;
        if (!found->values[tag].data || found->values[tag].data < found->common.data)
            found->values[tag] = value_of(field, tag);
        found->common.size = tab ? (size_t)(tab - found->common.data) : 0;
    }
    return kept_end ? kept_end : start;
}

static const struct tl_common_tags *examine(tl_tag_picker *picker, tl_id id) {
    while (picker->known.count <= id)
        TL_PUSH(picker->known, (struct tl_common_tags){0});
    struct tl_common_tags *known = &picker->known.items[id];
    if (!known->examined) {
        tl_text text = tl_string(picker->strings, id);
        tl_tree_tags within;
        known->plain =
            tl_tree_tags_scan(text, TL_TAG_DIMS, &within, &picker->kept).size == text.size;
        memcpy(known->noticed, within.values + TL_TAG_DIMS, sizeof known->noticed);
        known->examined = true;
    }
    return known;
}

tl_text tl_tree_tags_pick(tl_tag_picker *picker, tl_text tags, tl_tree_tag first_kept,
                          tl_tree_tags *found) {
    if (!tags.data)
        tags = TL_TEXT("");
    *found = (tl_tree_tags){.common = tags};
    pick_first(found);
    const char *ids_end = !found->common.data
                              ? tags.data + tags.size
                              : found->common.data - (found->common.data > tags.data);
    const char *end = pick_last(found, first_kept, ids_end);
    bool has_room = picker->strings->arena.total + found->common.size < picker->most_bytes;
    found->id = has_room ? tl_intern(picker->strings, found->common)
                         : tl_strings_find(picker->strings, found->common);
    const struct tl_common_tags *known =
        end && found->id != TL_NONE ? examine(picker, found->id) : NULL;
    if (!known || !known->plain)
        return tl_tree_tags_scan(tags, first_kept, found, &picker->kept);
    memcpy(found->values + TL_TAG_DIMS, known->noticed, sizeof known->noticed);
    return first_kept > TL_TAG_CORRELATION ? found->common : tl_text_between(tags.data, end);
}

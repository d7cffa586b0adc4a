#include "tree/packed.h"

#include "base/digits.h"

/* Above the id of the common tags, `rest` has these: which other id there is, whether that comes
 * before the link, and its value. */
enum {
    WHICH_SHIFT = TL_PACKED_COMMON_BITS,
    FIRST_SHIFT = WHICH_SHIFT + 2,
    VALUE_SHIFT = FIRST_SHIFT + 1,
};

static const tl_tree_tag other_ids[] = {TL_TAG_COUNT, TL_TAG_EXTERNAL, TL_TAG_DISPATCH_ID};

/* Takes a tag whose value is written as tl_put_integer() would write it, and the tab after it. */
static inline bool take_id(tl_text *ids, tl_tree_tag tag, int64_t *value) {
    tl_text key = tl_tree_tag_keys[tag];
    if (ids->size <= key.size || memcmp(ids->data, key.data, key.size) != 0)
        return false;
    const char *digits = ids->data + key.size;
    uint64_t number;
    size_t count = (size_t)(tl_read_digits(digits, tl_text_end(*ids), &number) - digits);
    tl_text rest = tl_text_after(*ids, key.size + count);
    if (!count || count > TL_SAFE_DIGITS || (count > 1 && *digits == '0') ||
        (rest.size && *rest.data != '\t'))
        return false;
    *ids = tl_text_after(rest, 1);
    *value = (int64_t)number;
    return true;
}

static inline bool take_link(tl_text *ids, tl_kind kind, int64_t *link) {
    return tl_link_tag(kind) == TL_TAG_SEQUENCE ? take_id(ids, TL_TAG_SEQUENCE, link)
                                                : take_id(ids, TL_TAG_CORRELATION, link);
}

bool tl_pack_tags(tl_kind kind, tl_text ids, tl_id common, tl_packed_tags *packed) {
    int64_t value = 0;
    uint64_t which = 0;
    packed->link = TL_MISSING;
    bool link_is_first = take_link(&ids, kind, &packed->link);
#pragma GCC unroll 2
    for (uint64_t other = 1; other < TL_COUNT_OF(other_ids); other++)
        which = !which && take_id(&ids, other_ids[other], &value) ? other : which;
    if (!link_is_first)
        take_link(&ids, kind, &packed->link);
    packed->rest = common | which << WHICH_SHIFT | (uint64_t)!link_is_first << FIRST_SHIFT |
                   (uint64_t)value << VALUE_SHIFT;
    return !ids.size && !(common >> TL_PACKED_COMMON_BITS) &&
           !(value >> (TL_PACKED_BITS - VALUE_SHIFT));
}

int64_t tl_packed_external_id(uint64_t rest) {
    return other_ids[rest >> WHICH_SHIFT & 3] == TL_TAG_EXTERNAL ? (int64_t)(rest >> VALUE_SHIFT)
                                                                 : TL_MISSING;
}

static void put_id(tl_buffer *buffer, tl_tree_tag tag, int64_t value) {
    if (tag == TL_TAG_COUNT || value == TL_MISSING)
        return;
    tl_put(buffer, tl_tree_tag_keys[tag]);
    tl_put_integer(buffer, value);
    tl_put_char(buffer, '\t');
}

void tl_put_packed_tags(tl_buffer *buffer, tl_kind kind, tl_packed_tags packed,
                        const tl_strings *common) {
    size_t start = buffer->size;
    bool link_is_last = packed.rest >> FIRST_SHIFT & 1;
    put_id(buffer, tl_link_tag(kind), link_is_last ? TL_MISSING : packed.link);
    put_id(buffer, other_ids[packed.rest >> WHICH_SHIFT & 3],
           (int64_t)(packed.rest >> VALUE_SHIFT));
    put_id(buffer, tl_link_tag(kind), link_is_last ? packed.link : TL_MISSING);
    tl_text shared = tl_string(common, tl_packed_common(packed.rest));
    buffer->size -= buffer->size > start && !shared.size;
    tl_put(buffer, shared);
}

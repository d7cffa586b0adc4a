/* Most events' tags are their link, perhaps one more id, and then tags that like events share.
 * Those fit in their record, and need no room in the store. */
#ifndef TL_TREE_PACKED_H
#define TL_TREE_PACKED_H

#include "tree/tags.h"

enum { TL_PACKED_BITS = 48, TL_PACKED_COMMON_BITS = 17 };

typedef struct {
    int64_t link; /* TL_MISSING for none */
    uint64_t rest;
} tl_packed_tags;

/* `ids` come before the common tags, with the tab between them. False unless unpacking would give
 * the same bytes. */
bool tl_pack_tags(tl_kind kind, tl_text ids, tl_id common, tl_packed_tags *packed);

/* Appends them. `common` holds the texts of common tags. */
void tl_put_packed_tags(tl_buffer *buffer, tl_kind kind, tl_packed_tags packed,
                        const tl_strings *common);

/* The tag `ext`; or TL_MISSING. */
int64_t tl_packed_external_id(uint64_t rest);

static inline tl_id tl_packed_common(uint64_t rest) {
    return (tl_id)(rest & ((1U << TL_PACKED_COMMON_BITS) - 1));
}

#endif

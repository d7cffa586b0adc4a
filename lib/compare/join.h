/* A full outer join of sheets, in which the rows of a repeated key pair off one to one. */
#ifndef TL_COMPARE_JOIN_H
#define TL_COMPARE_JOIN_H

#include "table/lookup.h"

/* A column of the key: the first with this meaning, or else the parameter of this title. */
typedef struct {
    tl_meaning like;
    const char *title;
} tl_join_key;

typedef TL_VECTOR(tl_join_key) tl_join_keys;

static inline uint32_t tl_key_column(const tl_sheet *sheet, const tl_join_key *key) {
    return key->title ? tl_sheet_find(sheet, key->title) : tl_find_column(sheet, key->like);
}

/* The result has `count` numbers for each joined row: its row in each sheet, or TL_NONE. Rows come
 * in order of first appearance. The caller releases it. */
tl_indices tl_join_rows(const tl_sheet *const *sheets, size_t count, const tl_join_keys *keys);

#endif

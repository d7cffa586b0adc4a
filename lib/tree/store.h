/* Lines that wait to be written. Most of a line is its name and its shapes, which repeat, so those
 * are kept once, and only the rest goes to a spool. */
#ifndef TL_TREE_STORE_H
#define TL_TREE_STORE_H

#include "base/intern.h"
#include "base/spool.h"

enum { TL_SHARED_PARTS = 2 };

/* All zeros but for the spool, which it borrows. The holder frees it, and may then use it again. */
typedef struct {
    tl_spool *spool; /* a line's offset is this one's size when the line is added */
    tl_strings parts;
    tl_buffer line;
} tl_store;

/* `likely` are the parts of the line that other lines may have too, in order. One that does not lie
 * in the line is passed over. */
bool tl_store_add(tl_store *store, tl_text line, const tl_text likely[TL_SHARED_PARTS],
                  tl_error *error);

/* The line lasts until the next call on this store. Absent on failure. */
tl_text tl_store_line(tl_store *store, uint64_t offset, tl_error *error);

void tl_store_free(tl_store *store);

#endif

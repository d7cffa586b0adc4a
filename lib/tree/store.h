/* Lines that wait to be written. Most of a line is its name and its shapes, which repeat, so those
 * are kept once, and only the rest goes to a spool. */
#ifndef TL_TREE_STORE_H
#define TL_TREE_STORE_H

#include "base/spool.h"
#include "tree/tags.h"

enum { TL_SHARED_PARTS = 2 };

/* It borrows the spool, and must not move once it is open. The holder frees it. */
typedef struct {
    tl_spool *spool; /* a line's offset is this one's size when the line is added */
    tl_strings parts;
    tl_tag_picker picker; /* over `parts` */
    tl_buffer line;
} tl_store;

void tl_store_open(tl_store *store, tl_spool *spool);

/* A part of a line, and its id in `parts`; or TL_NONE, if the line is to keep its own copy. */
typedef struct {
    tl_text text;
    tl_id id;
} tl_line_part;

/* Interns a text if it is long enough to be worth it, and there is room. */
tl_line_part tl_store_share(tl_store *store, tl_text text);

/* The parts are in order. One that does not lie in the line is passed over. */
bool tl_store_add(tl_store *store, tl_text line, const tl_line_part parts[TL_SHARED_PARTS],
                  tl_error *error);

/* The line lasts until the next call on this store. Absent on failure. */
tl_text tl_store_line(tl_store *store, uint64_t offset, tl_error *error);

void tl_store_free(tl_store *store);

#endif

/* The tags of events that wait for their tree. Most of an event's tags are its shapes, which
 * repeat, so those are kept once, and only its ids go to a spool. */
#ifndef TL_TREE_STORE_H
#define TL_TREE_STORE_H

#include "base/spool.h"
#include "tree/tags.h"

/* It must not move once it is open. The holder frees it. */
typedef struct {
    tl_spool spool; /* the offset of an event's tags is this one's size when they are added */
    tl_strings common;
    tl_tag_picker picker; /* over `common` */
    tl_buffer tags;
    struct tl_pattern *patterns; /* the latest that its forests have met */
} tl_store;

void tl_store_open(tl_store *store, int64_t memory_limit);
void tl_store_free(tl_store *store);

/* `tags` and `found` are what the store's picker gave. */
bool tl_store_add(tl_store *store, tl_text tags, const tl_tree_tags *found, tl_error *error);

/* The same for tags that are some ids and then those of `common`. */
bool tl_store_add_ids(tl_store *store, tl_text ids, tl_id common, tl_error *error);

/* Puts the tags in place of the content of `store->tags`. */
bool tl_store_read(tl_store *store, uint64_t offset, tl_error *error);

/* The id in `common` of the part of the tags that like events share; or TL_NONE. */
tl_id tl_store_common(tl_store *store, uint64_t offset, tl_error *error);

#endif

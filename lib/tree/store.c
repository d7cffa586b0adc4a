#include "tree/store.h"

enum { MOST_COMMON_BYTES = 8 << 20 };

/* In the spool, this comes before the bytes that are an event's own. */
typedef struct {
    uint32_t size;
    uint32_t before; /* so many of those bytes come before the common part */
    tl_id common;
} heading;

void tl_store_open(tl_store *store, int64_t memory_limit) {
    *store = (tl_store){{memory_limit}, .picker = {&store->common, MOST_COMMON_BYTES}};
}

void tl_store_free(tl_store *store) {
    tl_spool_free(&store->spool);
    tl_tag_picker_free(&store->picker);
    tl_strings_free(&store->common);
    tl_free(store->patterns);
    store->patterns = NULL;
    tl_buffer_free(&store->tags);
}

static bool add(tl_store *store, tl_text before, tl_id common, tl_text after, tl_error *error) {
    heading head = {(uint32_t)(before.size + after.size), (uint32_t)before.size, common};
    tl_buffer *entry = tl_spool_end(&store->spool);
    tl_put(entry, TL_BYTES_OF(head));
    tl_put(entry, before);
    tl_put(entry, after);
    return tl_spool_drain(&store->spool, error);
}

bool tl_store_add(tl_store *store, tl_text tags, const tl_tree_tags *found, tl_error *error) {
    if (found->id == TL_NONE || !found->common.size)
        return add(store, tags, found->id, TL_ABSENT, error);
    return add(store, tl_text_between(tags.data, found->common.data), found->id,
               tl_text_between(tl_text_end(found->common), tl_text_end(tags)), error);
}

bool tl_store_add_ids(tl_store *store, tl_text ids, tl_id common, tl_error *error) {
    return add(store, ids, common, TL_ABSENT, error);
}

static bool read_heading(tl_store *store, uint64_t offset, heading *head, tl_error *error) {
    tl_text bytes = tl_spool_read(&store->spool, offset, sizeof *head, error);
    if (bytes.data)
        memcpy(head, bytes.data, sizeof *head);
    return bytes.data != NULL;
}

bool tl_store_read(tl_store *store, uint64_t offset, tl_error *error) {
    heading head;
    if (!read_heading(store, offset, &head, error))
        return false;
    tl_text own = tl_spool_read(&store->spool, offset + sizeof head, head.size, error);
    store->tags.size = 0;
    tl_put(&store->tags, tl_text_first(own, head.before));
    tl_put(&store->tags, tl_string(&store->common, head.common));
    tl_put(&store->tags, tl_text_after(own, head.before));
    return own.data != NULL;
}

tl_id tl_store_common(tl_store *store, uint64_t offset, tl_error *error) {
    heading head;
    return read_heading(store, offset, &head, error) ? head.common : TL_NONE;
}

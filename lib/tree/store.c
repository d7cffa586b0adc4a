#include "tree/store.h"

enum { SHORTEST_PART = 32, MOST_PART_BYTES = 8 << 20 };

/* In the spool, this comes before the bytes that are a line's own. */
typedef struct {
    uint32_t size;
    struct {
        uint32_t after; /* so many of those bytes since the part before */
        tl_id id;       /* TL_NONE for no part */
    } parts[TL_SHARED_PARTS];
} heading;

void tl_store_open(tl_store *store, tl_spool *spool) {
    *store = (tl_store){spool, .picker = {&store->parts, MOST_PART_BYTES}};
}

void tl_store_free(tl_store *store) {
    tl_tag_picker_free(&store->picker);
    tl_strings_free(&store->parts);
    tl_buffer_free(&store->line);
}

tl_line_part tl_store_share(tl_store *store, tl_text text) {
    if (text.size < SHORTEST_PART)
        return (tl_line_part){text, TL_NONE};
    bool has_room = store->parts.arena.total + text.size < MOST_PART_BYTES;
    return (tl_line_part){text, has_room ? tl_intern(&store->parts, text)
                                         : tl_strings_find(&store->parts, text)};
}

static bool lies_in(tl_text part, tl_text line) {
    uintptr_t start = (uintptr_t)part.data - (uintptr_t)line.data;
    return start <= line.size && part.size <= line.size - start;
}

bool tl_store_add(tl_store *store, tl_text line, const tl_line_part parts[TL_SHARED_PARTS],
                  tl_error *error) {
    heading head = {0};
    store->line.size = 0;
    tl_put(&store->line, TL_BYTES_OF(head));
    for (size_t i = 0; i < TL_SHARED_PARTS; i++) {
        head.parts[i].id = lies_in(parts[i].text, line) ? parts[i].id : TL_NONE;
        if (head.parts[i].id == TL_NONE)
            continue;
        head.parts[i].after = (uint32_t)(parts[i].text.data - line.data);
        tl_put(&store->line, tl_text_first(line, head.parts[i].after));
        line = tl_text_after(line, head.parts[i].after + parts[i].text.size);
    }
    tl_put(&store->line, line);
    head.size = (uint32_t)(store->line.size - sizeof head);
    memcpy(store->line.data, &head, sizeof head);
    return tl_spool_append(store->spool, tl_buffer_text(&store->line), error);
}

tl_text tl_store_line(tl_store *store, uint64_t offset, tl_error *error) {
    heading head;
    tl_text own = tl_spool_read(store->spool, offset, sizeof head, error);
    if (!own.data)
        return TL_ABSENT;
    memcpy(&head, own.data, sizeof head);
    own = tl_spool_read(store->spool, offset + sizeof head, head.size, error);
    if (!own.data)
        return TL_ABSENT;
    store->line.size = 0;
    for (size_t i = 0; i < TL_SHARED_PARTS; i++) {
        tl_put(&store->line, tl_text_first(own, head.parts[i].after));
        tl_put(&store->line, tl_string(&store->parts, head.parts[i].id));
        own = tl_text_after(own, head.parts[i].after);
    }
    tl_put(&store->line, own);
    return tl_buffer_text(&store->line);
}

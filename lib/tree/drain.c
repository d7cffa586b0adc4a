#include "tree/drain.h"

enum { BLOCK_RECORDS = 1 << 17 };

tl_drain tl_drain_open(tl_forest *forest) {
    size_t blocks = forest->records.count / BLOCK_RECORDS + 1;
    tl_drain drain = {forest, TL_NEW(uint32_t, blocks)};
    for (size_t block = 0; block < blocks; block++)
        drain.unread[block] = BLOCK_RECORDS;
    TL_RELEASE(forest->by_time);
    TL_RELEASE(forest->gpu_by_time);
    return drain;
}

void tl_drain_close(tl_drain *drain) {
    tl_free(drain->unread);
    TL_RELEASE(drain->open);
}

static void note_read(tl_drain *drain, uint32_t place) {
    uint32_t block = drain->forest->order[place] / BLOCK_RECORDS;
    if (!--drain->unread[block])
        tl_discard(tl_record_at(drain->forest, block * BLOCK_RECORDS),
                   BLOCK_RECORDS * sizeof(tl_tree_record));
}

void tl_drain_before(tl_drain *drain, uint32_t place) {
    const uint32_t *last = drain->forest->last;
    while (drain->open.count && last[TL_LAST(drain->open)] < place)
        note_read(drain, drain->open.items[--drain->open.count]);
    for (; drain->next < place; drain->next++) {
        if (last[drain->next] < place)
            note_read(drain, drain->next);
        else
            TL_PUSH(drain->open, drain->next);
    }
}

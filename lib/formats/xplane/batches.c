#include "formats/xplane/batches.h"

#include "base/ring.h"
#include "base/sort.h"

/* These bound the memory. A longer line stays in file order. */
enum { BATCH_EVENTS = 1 << 11, BATCH_NUMBER_BYTES = 1 << 18, LONGEST_SORTED_LINE = 1 << 20 };

struct tl_xbatches {
    tl_prototypes *prototypes;
    const tl_xline *line;
    bool may_use_threads;
    tl_text rest;     /* of the line's fields */
    tl_text *encoded; /* if they are sorted, its events; else NULL */
    uint32_t *order;
    uint32_t place; /* of the next to decode */
    tl_ring ring;
    tl_xbatch slots[TL_RING_SLOTS];
    const tl_xbatch *latest;
};

static int by_start(const void *context, uint32_t a, uint32_t b) {
    const int64_t *offsets_ps = context;
    return TL_COMPARE(offsets_ps[a], offsets_ps[b]);
}

static void sort_events(tl_xbatches *batches) {
    size_t count = batches->line->event_count;
    tl_text *events = batches->encoded = TL_NEW(tl_text, count);
    int64_t *offsets_ps = TL_NEW(int64_t, count);
    for (size_t i = 0; i < count && tl_wire_next_bytes(&batches->rest, TL_XLINE_EVENT, &events[i]);
         i++)
        offsets_ps[i] = tl_xevent_offset_ps(events[i]);
    batches->order = tl_identity(count);
    tl_sort(batches->order, count, by_start, offsets_ps);
    tl_free(offsets_ps);
}

static void decode_next(tl_xbatches *batches, tl_xbatch *batch) {
    tl_text encoded = TL_ABSENT;
    if (batches->encoded)
        encoded = batches->encoded[batches->order[batches->place]];
    else
        tl_wire_next_bytes(&batches->rest, TL_XLINE_EVENT, &encoded);
    tl_batched_xevent *next = &batch->events.items[batch->events.count];
    next->place = batches->place++;
    next->numbers_start = batch->numbers.size;
    if (!tl_xevent_read(batches->prototypes, batches->line, encoded, &next->event, &batch->numbers))
        return;
    next->numbers_size = batch->numbers.size - next->numbers_start;
    next->pattern = tl_xevent_pattern(batches->prototypes, batches->line, &next->event,
                                      tl_xevent_numbers(&batch->numbers, next));
    batch->events.count++;
}

static bool fill(void *context, size_t slot) {
    tl_xbatches *batches = context;
    tl_xbatch *batch = &batches->slots[slot];
    size_t count = batches->line->event_count;
    size_t end = TL_MIN(count, batches->place + BATCH_EVENTS);
    TL_RESERVE(batch->events, end - batches->place);
    batch->events.count = batch->numbers.size = 0;
    batch->ends_prototypes = false;
    while (batches->place < end && batch->numbers.size < BATCH_NUMBER_BYTES &&
           !batch->ends_prototypes) {
        decode_next(batches, batch);
        batch->ends_prototypes = tl_prototypes_are_full(batches->prototypes);
    }
    batch->ends_line = batches->place == count;
    return !batch->ends_line && !batch->ends_prototypes;
}

tl_xbatches *tl_xbatches_open(tl_prototypes *prototypes, const tl_xline *line,
                              bool may_use_threads) {
    tl_xbatches *batches = TL_NEW(tl_xbatches, 1);
    *batches =
        (tl_xbatches){prototypes, line, may_use_threads && line->event_count > 2 * BATCH_EVENTS,
                      line->fields, .ring = {fill, batches}};
    if (line->is_stream && !line->in_order && line->event_count <= LONGEST_SORTED_LINE)
        sort_events(batches);
    return batches;
}

void tl_xbatches_close(tl_xbatches *batches) {
    tl_ring_stop(&batches->ring);
    for (size_t slot = 0; slot < TL_RING_SLOTS; slot++) {
        TL_RELEASE(batches->slots[slot].events);
        tl_buffer_free(&batches->slots[slot].numbers);
    }
    tl_free(batches->encoded);
    tl_free(batches->order);
    tl_free(batches);
}

const tl_xbatch *tl_xbatches_next(tl_xbatches *batches) {
    const tl_xbatch *latest = batches->latest;
    if (latest && latest->ends_prototypes) {
        tl_ring_stop(&batches->ring);
        batches->ring = (tl_ring){fill, batches};
        tl_prototypes_free(batches->prototypes);
    }
    if (latest && latest->ends_line)
        return NULL;
    if (batches->may_use_threads)
        tl_ring_fill_ahead(&batches->ring);
    return batches->latest = &batches->slots[tl_ring_take(&batches->ring)];
}

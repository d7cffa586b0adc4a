/* The sound events of a line, a batch at a time. A long line is decoded ahead on another thread,
 * which until it is closed has the prototypes, the programs and the faults to itself. */
#ifndef TL_FORMATS_XPLANE_BATCHES_H
#define TL_FORMATS_XPLANE_BATCHES_H

#include "formats/xplane/prototype.h"

typedef struct {
    tl_xevent event;
    uint32_t place;   /* among all the events of the line */
    uint32_t pattern; /* as in tl_line */
    size_t numbers_start, numbers_size;
} tl_batched_xevent;

typedef struct {
    TL_VECTOR(tl_batched_xevent) events;
    tl_buffer numbers;    /* the tags of their integer stats */
    bool ends_prototypes; /* they are full, and are freed before the next batch */
    bool ends_line;
} tl_xbatch;

static inline tl_text tl_xevent_numbers(const tl_buffer *numbers, const tl_batched_xevent *event) {
    return (tl_text){tl_buffer_text(numbers).data + event->numbers_start, event->numbers_size};
}

typedef struct tl_xbatches tl_xbatches;

/* A stream's events come in order of start, and others as they are in the file. */
tl_xbatches *tl_xbatches_open(tl_prototypes *prototypes, const tl_xline *line,
                              bool may_use_threads);
void tl_xbatches_close(tl_xbatches *batches);

/* NULL after the last. It lasts until the next call. */
const tl_xbatch *tl_xbatches_next(tl_xbatches *batches);

#endif

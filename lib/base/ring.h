/* Batches that are filled in turn for one taker: as each is asked for, or ahead on another thread.
 * The holder keeps the batches, in an array of TL_RING_SLOTS. */
#ifndef TL_BASE_RING_H
#define TL_BASE_RING_H

#include <pthread.h>
#include <stdbool.h>

enum { TL_RING_SLOTS = 8 };

/* What one thread keeps writing should not share one of these with what the other uses. */
enum { TL_CACHE_LINE = 64 };

typedef struct {
    bool (*fill)(void *context, size_t slot); /* false if that batch is the last */
    void *context;
    /* Private. Batches [released, filled) are full, and `taken` is the number of the latest. */
    size_t filled, taken, released;
    bool has_thread, is_stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} tl_ring;

/* The slot of the next batch, which there must be. The one before stays intact until the next
 * call. */
size_t tl_ring_take(tl_ring *ring);

/* From now on, fills on another thread, if there is one to be had. There must be a batch still to
 * fill, and the ring must not move until it is stopped. Later calls do nothing. */
void tl_ring_fill_ahead(tl_ring *ring);

/* Waits for the batch that is being filled. No more may be taken. */
void tl_ring_stop(tl_ring *ring);

#endif

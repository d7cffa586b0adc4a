#include "base/ring.h"

#include "base/thread.h"

static void *keep_filling(void *argument) {
    tl_ring *ring = argument;
    pthread_mutex_lock(&ring->lock);
    for (bool more = true; more && !ring->is_stopping;) {
        if (ring->filled - ring->released == TL_RING_SLOTS) {
            pthread_cond_wait(&ring->changed, &ring->lock);
            continue;
        }
        size_t slot = ring->filled % TL_RING_SLOTS;
        pthread_mutex_unlock(&ring->lock);
        more = ring->fill(ring->context, slot);
        pthread_mutex_lock(&ring->lock);
        ring->filled++;
        pthread_cond_signal(&ring->changed);
    }
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

void tl_ring_fill_ahead(tl_ring *ring) {
    if (ring->has_thread)
        return;
    ring->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ring->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    ring->released = ring->taken;
    ring->filled = ring->taken + 1;
    ring->has_thread = tl_start_thread(&ring->thread, keep_filling, ring);
}

/* Without a thread, two slots take turns, so that they stay in the cache. */
size_t tl_ring_take(tl_ring *ring) {
    if (!ring->has_thread) {
        ring->taken = !ring->taken;
        ring->fill(ring->context, ring->taken);
        return ring->taken;
    }
    pthread_mutex_lock(&ring->lock);
    ring->released = ring->taken++;
    /* Waking a thread is dear, so it sleeps until there is room for several batches. */
    if (ring->filled - ring->released <= TL_RING_SLOTS / 2)
        pthread_cond_signal(&ring->changed);
    while (ring->filled == ring->taken)
        pthread_cond_wait(&ring->changed, &ring->lock);
    pthread_mutex_unlock(&ring->lock);
    return ring->taken % TL_RING_SLOTS;
}

void tl_ring_stop(tl_ring *ring) {
    if (!ring->has_thread)
        return;
    pthread_mutex_lock(&ring->lock);
    ring->is_stopping = true;
    pthread_cond_signal(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    pthread_join(ring->thread, NULL);
    ring->has_thread = false;
}

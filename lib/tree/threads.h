/* Numbers the (pid, tid) pairs of a source from 0.
 * All zeros is an empty set; the holder frees it. */
#ifndef TL_TREE_THREADS_H
#define TL_TREE_THREADS_H

#include "base/buffer.h"
#include "base/intern.h"

typedef struct {
    tl_strings keys;
    tl_buffer key;
    uint32_t latest[2]; /* on a host and on a device: most lines repeat it */
} tl_threads;

/* Devices are numbered apart from processes, since device 0 is not a frame's pid 0. */
uint32_t tl_thread_number(tl_threads *threads, bool on_device, tl_text pid, tl_text tid);

tl_text tl_thread_pid(const tl_threads *threads, uint32_t thread);
tl_text tl_thread_tid(const tl_threads *threads, uint32_t thread);

static inline size_t tl_threads_count(const tl_threads *threads) {
    return tl_strings_count(&threads->keys);
}

void tl_threads_free(tl_threads *threads);

#endif

/* Numbers the (pid, tid) pairs of a source from 0.
 * All zeros is an empty set; the holder frees it. */
#ifndef TL_TREE_THREADS_H
#define TL_TREE_THREADS_H

#include "base/buffer.h"
#include "base/intern.h"

typedef struct {
    tl_strings keys;
    tl_strings pids; /* of processes and of GPUs */
    tl_indices process_of;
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

/* Each pid has a number too, whether it is a process's or a GPU's. */
static inline size_t tl_process_count(const tl_threads *threads) {
    return tl_strings_count(&threads->pids);
}

static inline tl_text tl_process_pid(const tl_threads *threads, tl_id process) {
    return tl_string(&threads->pids, process);
}

/* TL_NONE if there is none, or if `pid` is absent. */
static inline tl_id tl_process_named(const tl_threads *threads, tl_text pid) {
    return pid.data ? tl_strings_find(&threads->pids, pid) : TL_NONE;
}

void tl_threads_free(tl_threads *threads);

#endif

#include "tree/threads.h"

/* A key is this word, the pid and the tid. */
static uint64_t heading(bool on_device, size_t pid_size) {
    return (uint64_t)pid_size << 1 | on_device;
}

uint32_t tl_thread_number(tl_threads *threads, bool on_device, tl_text pid, tl_text tid) {
    uint64_t word = heading(on_device, pid.size);
    threads->key.size = 0;
    tl_put(&threads->key, TL_BYTES_OF(word));
    tl_put(&threads->key, pid);
    tl_put(&threads->key, tid);
    return tl_intern(&threads->keys, tl_buffer_text(&threads->key));
}

tl_text tl_thread_pid(const tl_threads *threads, uint32_t thread) {
    tl_text key = threads->keys.texts.items[thread];
    uint64_t word;
    memcpy(&word, key.data, sizeof word);
    return (tl_text){key.data + sizeof word, word >> 1};
}

tl_text tl_thread_tid(const tl_threads *threads, uint32_t thread) {
    return tl_text_between(tl_text_end(tl_thread_pid(threads, thread)),
                           tl_text_end(tl_string(&threads->keys, thread)));
}

void tl_threads_free(tl_threads *threads) {
    tl_strings_free(&threads->keys);
    tl_buffer_free(&threads->key);
}

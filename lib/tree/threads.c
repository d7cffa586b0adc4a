#include "tree/threads.h"

/* A key is this word, the pid and the tid. */
static uint64_t heading(bool on_device, size_t pid_size) {
    return (uint64_t)pid_size << 1 | on_device;
}

static bool is_key(tl_text key, uint64_t word, tl_text pid, tl_text tid) {
    if (key.size != sizeof word + pid.size + tid.size || memcmp(key.data, &word, sizeof word) != 0)
        return false;
    /* Ids are a few digits, for which a loop beats a call. */
    const char *at = key.data + sizeof word;
    unsigned differences = 0;
    for (size_t i = 0; i < pid.size; i++)
        differences |= (unsigned char)(*at++ ^ pid.data[i]);
    for (size_t i = 0; i < tid.size; i++)
        differences |= (unsigned char)(*at++ ^ tid.data[i]);
    return !differences;
}

uint32_t tl_thread_number(tl_threads *threads, bool on_device, tl_text pid, tl_text tid) {
    uint64_t word = heading(on_device, pid.size);
    uint32_t *latest = &threads->latest[on_device];
    if (*latest < tl_threads_count(threads) &&
        is_key(tl_string(&threads->keys, *latest), word, pid, tid))
        return *latest;
    threads->key.size = 0;
    tl_put(&threads->key, TL_BYTES_OF(word));
    tl_put(&threads->key, pid);
    tl_put(&threads->key, tid);
    *latest = tl_intern(&threads->keys, tl_buffer_text(&threads->key));
    if (*latest == threads->process_of.count)
        TL_PUSH(threads->process_of, tl_intern(&threads->pids, pid));
    return *latest;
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
    tl_strings_free(&threads->pids);
    TL_RELEASE(threads->process_of);
    tl_buffer_free(&threads->key);
}

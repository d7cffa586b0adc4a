/* The pid and the tid of events, for readers whose processes and threads are numbers. Many events
 * in a row share them, so they are spelled once. All zeros is no thread; nothing needs freeing. */
#ifndef TL_FORMATS_THREAD_H
#define TL_FORMATS_THREAD_H

#include "base/digits.h"
#include "stream/event.h"

typedef struct {
    int64_t pid, tid;
    char digits[2 * TL_DIGITS_ROOM];
    size_t pid_size, tid_size;
} tl_numbered_thread;

static inline void tl_set_thread(tl_numbered_thread *thread, int64_t pid, int64_t tid) {
    if (thread->pid_size && thread->pid == pid && thread->tid == tid)
        return;
    char *middle = tl_write_integer(thread->digits, pid);
    thread->pid = pid;
    thread->tid = tid;
    thread->pid_size = (size_t)(middle - thread->digits);
    thread->tid_size = (size_t)(tl_write_integer(middle, tid) - middle);
}

/* The event's texts then lie in the thread. */
static inline void tl_put_on_thread(tl_event *event, const tl_numbered_thread *thread) {
    event->pid = (tl_text){thread->digits, thread->pid_size};
    event->tid = (tl_text){thread->digits + thread->pid_size, thread->tid_size};
}

#endif

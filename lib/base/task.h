/* A piece of work that may run beside its caller. Its result, and the order of all messages, are
 * those that it would give if it ran where it is finished. */
#ifndef TL_BASE_TASK_H
#define TL_BASE_TASK_H

#include <pthread.h>

#include "base/buffer.h"

/* Starting a thread costs about as much as a light pass over so many items. */
enum { TL_WORTH_A_THREAD = 1 << 15 };

typedef struct {
    void (*run)(void *context, tl_error *error); /* NULL once it has been ended */
    void *context;
    /* Private. */
    bool has_thread;
    pthread_t thread;
    tl_error error;
    tl_buffer messages;
} tl_task;

/* Whether a limit on threads, 0 for none, and the CPUs leave room for a second one. */
bool tl_may_use_threads(int64_t limit);

/* Starts a thread for it, if there is one to be had. It must not move until it is ended. */
void tl_task_start(tl_task *task);

/* Waits for the task, or runs it if it was not started, and then gives its messages and its
 * failure. If `error` holds one already, it is only waited for. Later calls do nothing. */
bool tl_task_finish(tl_task *task, tl_error *error);

/* Ends a task whose result is not wanted. */
void tl_task_abandon(tl_task *task);

#endif

/* Threads. Work beside the caller's is a tl_task or a tl_ring. */
#ifndef TL_BASE_THREAD_H
#define TL_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that receives no signals. False if the system has none to spare. */
bool tl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* The number of CPUs that this process may run on. */
int tl_allowed_cpus(void);

#endif

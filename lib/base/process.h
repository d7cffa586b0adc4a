/* Child processes and pipes. */
#ifndef TL_BASE_PROCESS_H
#define TL_BASE_PROCESS_H

#include <sys/types.h>

#include "base/error.h"

/* A large pipe whose ends no child inherits by accident. */
bool tl_open_pipe(int ends[2], tl_error *error);

/* Enlarges a pipe where the system allows it; harmless on any other descriptor. */
void tl_widen_pipe(int descriptor);

/* Starts argv[0], found beside this executable and then on PATH, with these descriptors as its
 * standard input and output. Returns its process id, or 0 on failure. */
pid_t tl_start_program(const char *const *argv, int input, int output, tl_error *error);

/* The same for a user's program, one at a time. It and all that it starts end with this one. */
pid_t tl_start_task(const char *const *argv, int input, int output, tl_error *error);

/* Asks a child to stop. It must still be awaited. */
void tl_end_program(pid_t child);

/* False unless the child succeeded. One that exited has said why, so only its status is kept. */
bool tl_await_program(pid_t child, const char *name, tl_error *error);

#endif

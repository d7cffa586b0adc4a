/* Errors and messages.
 *
 * A function that can fail returns false (or NULL) and fills the caller's tl_error. The text has
 * the form "FILE:PLACE: cause; what to do". Only main() prints it. */
#ifndef TL_BASE_ERROR_H
#define TL_BASE_ERROR_H

#include <stdbool.h>

#define TL_PRINTF(text, first) __attribute__((format(printf, text, first)))

enum { TL_EXIT_SUCCESS = 0, TL_EXIT_FAILURE = 1, TL_EXIT_USAGE = 2, TL_EXIT_GATE = 3 };

/* All zeros is "no error". The first failure stands; later ones, which it caused, are ignored. */
typedef struct {
    bool failed;
    int status;
    char text[1024];
} tl_error;

void tl_error_set(tl_error *error, int status, const char *format, ...) TL_PRINTF(3, 4);

/* These are false, so that a caller can write `return tl_fail(...)`. */
#define tl_fail(error, ...) tl_false((tl_error_set(error, TL_EXIT_FAILURE, __VA_ARGS__), 0))
#define tl_fail_usage(error, ...) tl_false((tl_error_set(error, TL_EXIT_USAGE, __VA_ARGS__), 0))
/* Stops with a status and no message: after --help, or when another program has said why. */
#define tl_stop(error, status) tl_false((tl_error_set(error, status, "%s", ""), 0))

static inline bool tl_false(int ignored) {
    (void)ignored;
    return false;
}

/* Prints "PROGRAM: text" on standard error, with control characters escaped. */
void tl_message(const char *format, ...) TL_PRINTF(1, 2);

/* From now on, this thread's messages go to a function; for NULL, to standard error again. */
void tl_divert_messages(void (*take)(void *context, const char *text), void *context);
bool tl_messages_are_diverted(void);

/* Prints the error, if there is one, and gives the status for main() to return. */
int tl_exit_status(const tl_error *error);

#endif

/* A user's program between the tree and the report. A thread prints the tree to it, while the
 * caller reads what it writes. */
#ifndef TL_PERF_USER_FILTER_H
#define TL_PERF_USER_FILTER_H

#include "base/process.h"
#include "tree/load.h"

/* It must not move once it is started. */
typedef struct {
    const char *result;     /* a name by which to open the program's output */
    tl_error reading_error; /* for the caller's reading of it */
    /* Private. */
    const char *program;
    tl_words traces;
    tl_load_settings load;
    int to_program, from_program;
    char result_name[sizeof "/dev/fd/2147483647"];
    pid_t child;
    pthread_t writer;
    bool is_writing;
    tl_error writing_error;
} tl_user_filter;

/* Finish it even on failure. */
bool tl_user_filter_start(tl_user_filter *filter, const char *program, tl_words traces,
                          tl_load_settings load, tl_error *error);

/* Gives the first failure along the way, which caused any later one. */
bool tl_user_filter_finish(tl_user_filter *filter, tl_error *error);

#endif

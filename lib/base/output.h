/* Buffered output to standard output, a file, another program or a function.
 *
 * Append to `buffer`, and call tl_output_drain() after each record. A file is a draft
 * (base/file.h) until it is closed, and is compressed if its name ends in .gz. */
#ifndef TL_BASE_OUTPUT_H
#define TL_BASE_OUTPUT_H

#include <sys/types.h>

#include "base/file.h"
#include "base/suffix.h"

enum { TL_OUTPUT_BATCH = 1 << 16 };

typedef bool (*tl_take_text)(void *context, tl_text text, tl_error *error);

typedef struct {
    tl_buffer buffer;
    const char *name;
    int descriptor;
    tl_draft *draft;
    struct tl_encoder *gzip;
    pid_t reader;      /* the program that reads this output, or 0 */
    tl_take_text take; /* in place of a descriptor; or NULL */
    void *context;
} tl_output;

/* NULL and "-" mean standard output. `path` must outlive the output. Close it even on failure.
 * A trace that tl did not write is never replaced. */
bool tl_output_open(tl_output *output, const char *path, tl_error *error);

/* The same, if the name promises nothing or one of `types` (base/suffix.h). */
bool tl_output_open_as(tl_output *output, const char *path, unsigned types, tl_error *error);

/* For a caller that decides for itself whether the file may be replaced. */
bool tl_output_open_unguarded(tl_output *output, const char *path, tl_error *error);

/* Hands each batch to a function, which must not write to this output. */
void tl_output_open_function(tl_output *output, tl_take_text take, void *context);

/* Puts one of tl's programs before an output that was just opened, and is not compressed. A file
 * is completed only if that program succeeds too. `argv` ends with NULL. */
bool tl_output_pass_through(tl_output *output, const char *const *argv, tl_error *error);

bool tl_output_flush(tl_output *output, tl_error *error);

/* Flushes if enough has gathered. */
static inline bool tl_output_drain(tl_output *output, tl_error *error) {
    return output->buffer.size < TL_OUTPUT_BATCH || tl_output_flush(output, error);
}

/* Completes the output if `error` holds no failure, else abandons it. True if there is still none.
 * Does nothing to an output of all zeros. */
bool tl_output_close(tl_output *output, tl_error *error);

/* The same, but hands over the draft, if there is one, for the caller to close. */
tl_draft *tl_output_seal(tl_output *output, tl_error *error);

/* Whether what is written to `path` would appear on a terminal. */
bool tl_output_is_terminal(const char *path);

#endif

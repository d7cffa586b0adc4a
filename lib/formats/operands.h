/* Turns operands that name folders or hold wildcards into the files that they stand for. */
#ifndef TL_FORMATS_OPERANDS_H
#define TL_FORMATS_OPERANDS_H

#include "base/arena.h"
#include "base/options.h"

typedef struct {
    const char *path;
    bool was_found;   /* in a folder or by a pattern, so the user has not vouched for it */
    int64_t rank;     /* -1 unless it takes all of the file, or the other files, to know it */
    bool states_rank; /* its content or name is known to give `own_rank` */
    int64_t own_rank;
} tl_operand;

/* The holder frees it. */
typedef struct {
    tl_operand *items;
    size_t count, capacity;
    tl_arena arena;
} tl_operands;

/* Lists each operand that is a file or a folder of one format, the traces and streams in any other
 * folder, and what a pattern matches, where ** is any run of folders. Names with numbers come in
 * numeric order. No operand means "-". A folder or pattern that gives no file is an error. */
bool tl_expand_operands(tl_words words, tl_operands *operands, tl_error *error);

void tl_operands_free(tl_operands *operands);

/* The folder of graph captures that a serving engine has left beside a trace; or NULL. */
const char *tl_captures_beside(const char *path, tl_arena *arena);

#endif

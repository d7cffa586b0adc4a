/* Turns operands that name folders or hold wildcards into the files that they stand for. */
#ifndef TL_COMM_FILES_H
#define TL_COMM_FILES_H

#include "base/arena.h"
#include "base/options.h"

/* Appends to `files` each operand that is a file, the traces and streams in a folder, and what a
 * pattern matches, where ** is any run of folders. Names with numbers come in numeric order. New
 * names lie in `arena`. A folder or pattern that gives no file is an error. */
bool tl_find_traces(tl_words operands, tl_words *files, tl_arena *arena, tl_error *error);

#endif

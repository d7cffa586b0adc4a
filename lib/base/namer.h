/* Turns the names of sheets, which are data, into names that a file system or a workbook accepts:
 * legal, short enough, and distinct even where case is ignored. */
#ifndef TL_BASE_NAMER_H
#define TL_BASE_NAMER_H

#include "base/buffer.h"
#include "base/intern.h"

/* Set the first three members and leave the rest zero. The holder frees it. */
typedef struct {
    const char *forbidden; /* characters that become _, as do those that are not printable */
    char not_at_ends;      /* one more, which is forbidden only as the first or the last */
    size_t longest;        /* in bytes */
    tl_strings taken;      /* in lower case */
    tl_indices repeats;    /* by the id in `taken`: how often that name was wanted again */
    tl_buffer name;
} tl_namer;

/* A name not given before, which lasts until the next call. A repeat ends in ~2, ~3 and so on. */
const char *tl_namer_next(tl_namer *namer, tl_text wanted);

void tl_namer_free(tl_namer *namer);

#endif

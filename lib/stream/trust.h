/* The table of reasons to distrust a trace. docs/limits.md explains each. */
#ifndef TL_STREAM_TRUST_H
#define TL_STREAM_TRUST_H

#include "stream/warning.h"

typedef enum {
    /* Found by tl-parse. Under --strict each is an error. */
    TL_TRUST_TRUNCATED,
    TL_TRUST_REPAIRED,
    TL_TRUST_GARBLED,
    TL_TRUST_NO_TIMESTAMP,
    TL_TRUST_BAD_DURATION,
    TL_TRUST_UNPAIRED,
    /* Found by tl-tree. */
    TL_TRUST_NO_GPU,
    TL_TRUST_UNLINKED,
    TL_TRUST_SHARED_CORRELATION,
    TL_TRUST_CROSSING,
    TL_TRUST_NO_SHAPES,
    TL_TRUST_COVERING,
    TL_TRUST_EMPTY_STEPS,
    TL_TRUST_GRAPHS,
    /* Found by any reader under --partial. */
    TL_TRUST_PARTIAL,
    TL_TRUST_COUNT
} tl_trust;

extern const tl_warning_type tl_trust_warnings[TL_TRUST_COUNT];

/* A count for each row of the table, with the first case of each. All zeros is an empty tally. */
typedef struct {
    tl_warning warnings[TL_TRUST_COUNT];
    tl_arena arena;
} tl_doubts;

/* Counts `count` more cases. The description is kept only for the first, and may be "". */
void tl_doubt(tl_doubts *doubts, tl_trust what, int64_t count, int64_t time_ns, const char *format,
              ...) TL_PRINTF(5, 6);

void tl_doubts_free(tl_doubts *doubts);

#endif

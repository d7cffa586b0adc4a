/* A progress line on standard error, for work on a terminal that takes over a second. */
#ifndef TL_BASE_PROGRESS_H
#define TL_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros shows nothing. */
typedef struct {
    bool enabled, visible;
    uint64_t total_bytes; /* 0 if unknown */
    double started_s, due_s;
} tl_progress;

void tl_progress_begin(tl_progress *progress, uint64_t total_bytes);

/* Redraws the line if it is due; removes it once `finished`. */
void tl_progress_update(tl_progress *progress, uint64_t done_bytes, bool finished);

#endif

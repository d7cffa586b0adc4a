/* The bars of a timeline, and how the small ones are merged where there are too many to draw. */
#ifndef TL_TIMELINE_BARS_H
#define TL_TIMELINE_BARS_H

#include <stdbool.h>

#include "base/interval.h"

/* What a lane holds, as the sheet of bars spells it. */
#define TL_HOST_LANE "host"
#define TL_PATH_LANE "path"
#define TL_STREAM_LANE "stream"
#define TL_IDLE_LANE "idle"

/* Each is a bit of a bar's `findings`. */
enum { TL_MOST_MARKED_FINDINGS = 20 };

typedef struct {
    tl_interval time;
    int64_t busy_ns; /* the summed durations of its events */
    uint64_t lane;   /* lanes are in the order of these */
    uint32_t depth;
    uint32_t count; /* of its events */
    uint32_t item;  /* what the holder knows it by; of a merged bar, its longest part */
    uint32_t findings;
    bool is_stream; /* these are merged last */
} tl_bar;

typedef TL_VECTOR(tl_bar) tl_bars;

/* Puts the bars in order of lane and time, each in the first row of its lane that is free. So calls
 * nest below their callers. A bar that finds none of `rows` free has that number as its depth. */
void tl_stack_bars(tl_bars *bars, uint32_t rows);

/* Merges short neighbours in a row until at most `most` bars are left, or a few for each row. The
 * longest bar of each finding stays. Leaves them in order of lane, depth and time. */
void tl_merge_bars(tl_bars *bars, size_t most);

#endif

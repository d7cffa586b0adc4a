/* The distinct calls of ops that were picked for replay. A list owns its text, and all zeros is an
 * empty one. */
#ifndef TL_REPLAY_CALLS_H
#define TL_REPLAY_CALLS_H

#include "base/intern.h"
#include "table/cell.h"

enum { TL_CALL_DIMS, TL_CALL_TYPES, TL_CALL_STRIDES, TL_CALL_VALUES, TL_CALL_ARRAYS };

/* What an array is called in a stream, and in reports and Kineto. */
typedef struct {
    const char *tag, *title;
} tl_call_array;

extern const tl_call_array tl_call_arrays[TL_CALL_ARRAYS];

typedef struct {
    tl_text name;
    tl_text arrays[TL_CALL_ARRAYS]; /* Python literals; empty if not recorded */
    tl_text thread;                 /* tells calls apart as ops_unique_args does; is not written */
    int64_t count;
    int64_t gpu_ns, host_ns; /* of all the calls; 0 if not known */
} tl_replay_call;

typedef struct {
    tl_replay_call *items;
    size_t count, capacity;
    tl_strings keys;
    tl_buffer key;
} tl_replay_calls;

/* Adds to the call that has the same texts, or makes it. */
void tl_replay_calls_add(tl_replay_calls *calls, const tl_replay_call *call);

/* Orders by GPU time and then by host time, the greatest first, and keeps `top` calls; all of them
 * if it is negative. Nothing may be added afterwards. */
void tl_replay_calls_rank(tl_replay_calls *calls, int64_t top);

void tl_replay_calls_free(tl_replay_calls *calls);

#endif

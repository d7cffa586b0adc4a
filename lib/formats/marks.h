/* Pairs the begin and end marks of slices: on each track, innermost first, in time order.
 *
 * Marks wait in a batch of bounded size, so they may come in any order within it. A begin mark
 * that states its own end, as all of rocprofv3's do, is written at once. All zeros is an empty set;
 * it owns copies of what waits. */
#ifndef TL_FORMATS_MARKS_H
#define TL_FORMATS_MARKS_H

#include "formats/record.h"

typedef struct {
    TL_VECTOR(struct tl_mark) waiting;
    TL_VECTOR(struct tl_mark_track) tracks;
    size_t left_over; /* by the last batch */
    tl_arena arena;
} tl_marks;

/* Tracks are numbered from 0 without large gaps. Each is false if the output fails. */
bool tl_marks_begin(tl_marks *marks, tl_recorder *recorder, uint32_t track, const tl_record *record,
                    tl_error *error);
bool tl_marks_end(tl_marks *marks, tl_recorder *recorder, uint32_t track, int64_t time_ns,
                  tl_error *error);

/* Writes the last pairs, counts marks without a partner as faults, and frees the set. */
bool tl_marks_close(tl_marks *marks, tl_recorder *recorder, tl_error *error);

#endif

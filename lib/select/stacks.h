/* GPU time by call stack, with like stacks merged. */
#ifndef TL_SELECT_STACKS_H
#define TL_SELECT_STACKS_H

#include "base/map.h"
#include "table/field.h"
#include "tree/trace.h"

/* All zeros is an empty set; the holder frees it. */
typedef struct {
    struct tl_stack *items;
    size_t count, capacity;
    tl_strings names;
    tl_map children;
} tl_stacks;

/* Adds GPU events, given in tree order, each below its frames and ops. */
void tl_stacks_add(tl_stacks *stacks, const tl_trace *trace, tl_span events);

/* Writes a line for each stack: its names, joined by semicolons, and its nanoseconds. Unless
 * `depth` is negative, the time of deeper stacks first moves up to that level below the roots. */
bool tl_write_folded(tl_stacks *stacks, int64_t depth, tl_output *output, tl_error *error);

void tl_stacks_free(tl_stacks *stacks);

/* The sheet "flame", of a bounded size. The caller frees it. */
tl_sheet *tl_flame_sheet(const tl_trace *trace, tl_span events);

extern const tl_sheet_def tl_flame_def;

#endif

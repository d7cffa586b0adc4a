/* GPU time by call stack, with like stacks merged. All zeros is an empty set; the holder frees it.
 */
#ifndef TL_SELECT_STACKS_H
#define TL_SELECT_STACKS_H

#include "base/map.h"
#include "stream/sheet.h"
#include "tree/trace.h"

/* A deeper stack keeps its outer part and its GPU event. */
enum { TL_DEEPEST_STACK = 256 };

typedef enum {
    TL_STACKS_WHOLE,   /* frames, ops, and the GPU event */
    TL_STACKS_OUTLINE, /* module classes and ops; a call or a GPU event only where they lack */
} tl_stack_style;

typedef struct {
    uint32_t parent; /* an earlier stack, or TL_NONE */
    uint32_t depth;
    tl_id name;
    int64_t self_ns;
} tl_stack;

typedef struct {
    tl_stack *items;
    size_t count, capacity;
    tl_strings names;
    tl_map children;
} tl_stacks;

void tl_stacks_add(tl_stacks *stacks, const tl_trace *trace, tl_span events, tl_stack_style style);

/* Moves the time of all but the `most` widest stacks to their callers. */
void tl_stacks_prune(tl_stacks *stacks, size_t most);

/* Appends the names, outermost first, joined by semicolons. */
void tl_put_stack(tl_buffer *buffer, const tl_stacks *stacks, uint32_t stack);

void tl_stacks_free(tl_stacks *stacks);

/* The sheet "flame", of a bounded size. The caller frees it. */
tl_sheet *tl_flame_sheet(const tl_trace *trace, tl_span events);

#endif

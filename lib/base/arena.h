/* An arena: many allocations that never move and are freed together. All zeros is an empty one. */
#ifndef TL_BASE_ARENA_H
#define TL_BASE_ARENA_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
    struct tl_arena_block *blocks;
    char *next;
    size_t left, total;
} tl_arena;

void tl_arena_free(tl_arena *arena);

/* Makes what lies in `other` last as long as `arena`, and leaves `other` empty. */
void tl_arena_take(tl_arena *arena, tl_arena *other);

/* `count` zeroed elements, aligned for any type. */
__attribute__((returns_nonnull)) void *tl_arena_allocate(tl_arena *arena, size_t count,
                                                         size_t size);
#define TL_ARENA_NEW(arena, type, count) ((type *)tl_arena_allocate(arena, count, sizeof(type)))

/* These texts are followed by a NUL, so their `data` is also a C string. Absent stays absent. */
tl_text tl_arena_copy(tl_arena *arena, tl_text text);
tl_text tl_arena_format(tl_arena *arena, const char *format, ...) TL_PRINTF(2, 3);

#endif

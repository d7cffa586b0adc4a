#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

enum { SMALLEST_BLOCK = 1 << 10, USUAL_BLOCK = 1 << 20 };

struct tl_arena_block {
    struct tl_arena_block *previous;
    alignas(max_align_t) char bytes[];
};

void tl_arena_free(tl_arena *arena) {
    while (arena->blocks) {
        struct tl_arena_block *previous = arena->blocks->previous;
        tl_free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (tl_arena){0};
}

void tl_arena_take(tl_arena *arena, tl_arena *other) {
    struct tl_arena_block **oldest = &arena->blocks;
    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = other->blocks;
    arena->total += other->total;
    *other = (tl_arena){0};
}

static char *take(tl_arena *arena, size_t size, size_t alignment) {
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (!arena->next || arena->left < padding || arena->left - padding < size) {
        /* Blocks double while they are small, and then stay a small part of the whole. */
        size_t usual = TL_MAX(TL_MIN(arena->total, USUAL_BLOCK), arena->total / 8 + SMALLEST_BLOCK);
        size_t capacity = TL_MAX(size, usual);
        if (capacity > SIZE_MAX / 2)
            tl_out_of_memory();
        struct tl_arena_block *block = tl_allocate(1, sizeof *block + capacity);
        block->previous = arena->blocks;
        *arena = (tl_arena){block, block->bytes, capacity, arena->total + capacity};
        padding = 0;
    }
    char *start = arena->next + padding;
    arena->next = start + size;
    arena->left -= padding + size;
    return start;
}

void *tl_arena_allocate(tl_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        tl_out_of_memory();
    return take(arena, bytes, alignof(max_align_t));
}

tl_text tl_arena_copy(tl_arena *arena, tl_text text) {
    if (!text.data)
        return text;
    return (tl_text){memcpy(take(arena, text.size + 1, 1), text.data, text.size), text.size};
}

tl_text tl_arena_format(tl_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int needed = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = (size_t)TL_MAX(needed, 0);
    char *data = take(arena, size + 1, 1);
    va_start(arguments, format);
    vsnprintf(data, size + 1, format, arguments);
    va_end(arguments);
    return (tl_text){data, size};
}

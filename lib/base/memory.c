#include "base/memory.h"

#include <malloc.h>
#include <string.h>

#include "base/error.h"

enum { LARGE_BYTES = 4 << 20 };

void tl_out_of_memory(void) {
    tl_divert_messages(NULL, NULL);
    tl_message("out of memory; raise the limit (ulimit -v), or give a smaller input");
    exit(TL_EXIT_FAILURE);
}

static size_t bytes_of(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        tl_out_of_memory();
    return TL_MAX(bytes, 1);
}

void *tl_allocate(size_t count, size_t size) {
    size_t bytes = bytes_of(count, size);
    void *block = bytes < LARGE_BYTES ? calloc(bytes, 1) : tl_pages_resize(NULL, bytes);
    if (!block)
        tl_out_of_memory();
    return block;
}

void *tl_resize(void *block, size_t count, size_t size) {
    size_t bytes = bytes_of(count, size);
    bool is_large = tl_pages_hold(block);
    if (!is_large && bytes >= LARGE_BYTES) {
        void *large = tl_allocate(bytes, 1);
        if (block)
            memcpy(large, block, TL_MIN(malloc_usable_size(block), bytes));
        free(block);
        return large;
    }
    void *moved = is_large ? tl_pages_resize(block, bytes) : realloc(block, bytes);
    if (!moved)
        tl_out_of_memory();
    return moved;
}

void tl_free(void *block) {
    if (tl_pages_hold(block))
        tl_pages_free(block);
    else
        free(block);
}

/* A large block grows without being copied, and all of it counts against a budget. */
void *tl_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t spare = *capacity * size < LARGE_BYTES ? *capacity / 2 : *capacity / 8;
    *capacity = TL_MAX(needed, *capacity + spare + 8);
    return tl_resize(items, *capacity, size);
}

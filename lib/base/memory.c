#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

enum { LARGE_BYTES = 1 << 20 };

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

/* A fresh page that is read before it is written faults twice, so large blocks are written here. */
void *tl_allocate(size_t count, size_t size) {
    size_t bytes = bytes_of(count, size);
    void *block =
        bytes < LARGE_BYTES ? calloc(bytes, 1) : memset(tl_resize(NULL, bytes, 1), 0, bytes);
    if (!block)
        tl_out_of_memory();
    return block;
}

void *tl_resize(void *block, size_t count, size_t size) {
    void *moved = realloc(block, bytes_of(count, size));
    if (!moved)
        tl_out_of_memory();
    return moved;
}

void tl_discard(void *part, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = -(uintptr_t)part % page;
    if (size > skipped)
        madvise((char *)part + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

void *tl_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    *capacity = TL_MAX(needed, *capacity + *capacity / 2 + 8);
    return tl_resize(items, *capacity, size);
}

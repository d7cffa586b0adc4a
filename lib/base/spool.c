#include "base/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

enum { BLOCK_BYTES = 1 << 15, CACHE_BLOCKS = 127, BATCH_BYTES = 1 << 18 };

struct tl_spool_block {
    uint64_t offset;
    size_t size;
    char bytes[BLOCK_BYTES];
};

void tl_spool_free(tl_spool *spool) {
    if (spool->cache)
        close(spool->descriptor);
    free(spool->cache);
    tl_buffer_free(&spool->recent);
    tl_buffer_free(&spool->joined);
    *spool = (tl_spool){spool->memory_limit};
}

static bool spill(tl_spool *spool, tl_error *error) {
    if (!spool->cache) {
        spool->descriptor = tl_temporary_open(error);
        if (spool->descriptor < 0)
            return false;
        spool->cache = TL_NEW(struct tl_spool_block, CACHE_BLOCKS);
    }
    if (!tl_write_all(spool->descriptor, tl_buffer_text(&spool->recent)))
        return tl_fail(error,
                       "%s: cannot write a temporary file: %s; set TMPDIR to a folder with "
                       "room, or raise --memory-limit",
                       tl_temporary_folder(), strerror(errno));
    spool->spilled += spool->recent.size;
    spool->recent.size = 0;
    if (spool->recent.capacity > 2 * BATCH_BYTES)
        tl_buffer_free(&spool->recent);
    return true;
}

bool tl_spool_drain(tl_spool *spool, tl_error *error) {
    int64_t limit = spool->cache ? TL_MIN(spool->memory_limit, BATCH_BYTES) : spool->memory_limit;
    return (int64_t)spool->recent.size <= limit || spill(spool, error);
}

/* The bytes from `offset` to the end of its block, or of memory. */
static tl_text part_at(tl_spool *spool, uint64_t offset, tl_error *error) {
    if (offset >= spool->spilled)
        return tl_text_after(tl_buffer_text(&spool->recent), offset - spool->spilled);
    struct tl_spool_block *block = &spool->cache[offset / BLOCK_BYTES % CACHE_BLOCKS];
    if (offset - block->offset >= block->size) {
        block->offset = offset - offset % BLOCK_BYTES;
        ssize_t got = pread(spool->descriptor, block->bytes, BLOCK_BYTES, (off_t)block->offset);
        block->size = (size_t)TL_MAX(got, 0);
        if (offset - block->offset >= block->size) {
            tl_fail(error, "%s: cannot read a temporary file back: %s", tl_temporary_folder(),
                    strerror(errno));
            return TL_ABSENT;
        }
    }
    return tl_text_after((tl_text){block->bytes, block->size}, offset - block->offset);
}

tl_text tl_spool_read(tl_spool *spool, uint64_t offset, size_t size, tl_error *error) {
    tl_text part = part_at(spool, offset, error);
    if (part.size >= size)
        return tl_text_first(part, size);
    spool->joined.size = 0;
    while (part.size) {
        tl_put(&spool->joined, tl_text_first(part, size - spool->joined.size));
        if (spool->joined.size == size)
            return tl_buffer_text(&spool->joined);
        part = part_at(spool, offset + spool->joined.size, error);
    }
    return TL_ABSENT;
}

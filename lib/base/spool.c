#include "base/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/task.h"

enum { BLOCK_BYTES = 1 << 15, CACHE_BLOCKS = 127, BATCH_BYTES = 1 << 20 };

struct tl_spool_block {
    uint64_t offset;
    size_t size;
    char bytes[BLOCK_BYTES];
};

/* A batch is written beside the filling of the next. */
struct tl_spool_file {
    int descriptor;
    tl_task writing;
    tl_buffer batch;
    struct tl_spool_block cache[CACHE_BLOCKS];
};

void tl_spool_free(tl_spool *spool) {
    if (spool->file) {
        tl_task_abandon(&spool->file->writing);
        close(spool->file->descriptor);
        tl_buffer_free(&spool->file->batch);
    }
    tl_free(spool->file);
    tl_buffer_free(&spool->recent);
    tl_buffer_free(&spool->joined);
    *spool = (tl_spool){spool->memory_limit};
}

static void write_batch(void *context, tl_error *error) {
    struct tl_spool_file *file = context;
    if (!tl_write_all(file->descriptor, tl_buffer_text(&file->batch)))
        tl_fail(error, "%s: cannot write a temporary file: %s; set TMPDIR to a folder with room",
                tl_temporary_folder(), strerror(errno));
    file->batch.size = 0;
    if (file->batch.capacity > 4 * BATCH_BYTES)
        tl_buffer_free(&file->batch);
}

static bool spill(tl_spool *spool, tl_error *error) {
    if (!spool->file) {
        int descriptor = tl_temporary_open(error);
        if (descriptor < 0)
            return false;
        spool->file = TL_NEW(struct tl_spool_file, 1);
        spool->file->descriptor = descriptor;
    }
    struct tl_spool_file *file = spool->file;
    if (!tl_task_finish(&file->writing, error))
        return false;
    tl_buffer spare = file->batch;
    file->batch = spool->recent;
    spool->spilled += spool->recent.size;
    spool->recent = spare;
    file->writing = (tl_task){write_batch, file};
    if (file->batch.size < BATCH_BYTES)
        return tl_task_finish(&file->writing, error);
    tl_task_start(&file->writing);
    return true;
}

bool tl_spool_drain(tl_spool *spool, tl_error *error) {
    int64_t limit = spool->file ? TL_MIN(spool->memory_limit, BATCH_BYTES) : spool->memory_limit;
    return (int64_t)spool->recent.size <= limit || spill(spool, error);
}

/* The bytes from `offset` to the end of its block, or of memory. */
static tl_text part_at(tl_spool *spool, uint64_t offset, tl_error *error) {
    if (offset >= spool->spilled)
        return tl_text_after(tl_buffer_text(&spool->recent), offset - spool->spilled);
    struct tl_spool_block *block = &spool->file->cache[offset / BLOCK_BYTES % CACHE_BLOCKS];
    if (offset - block->offset >= block->size) {
        if (!tl_task_finish(&spool->file->writing, error))
            return TL_ABSENT;
        block->offset = offset - offset % BLOCK_BYTES;
        ssize_t got =
            pread(spool->file->descriptor, block->bytes, BLOCK_BYTES, (off_t)block->offset);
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

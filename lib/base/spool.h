/* Bytes that are appended once and read back by offset. They stay in memory up to a limit, and
 * move to a temporary file past it. Reading back is fast along any few runs of rising offsets. */
#ifndef TL_BASE_SPOOL_H
#define TL_BASE_SPOOL_H

#include "base/buffer.h"

enum { TL_DEFAULT_MEMORY_LIMIT = 64 << 20 };

/* All zeros but for the limit is an empty spool; the holder frees it. */
typedef struct {
    int64_t memory_limit;
    /* Private. */
    tl_buffer recent; /* the bytes from `spilled` on */
    uint64_t spilled;
    struct tl_spool_file *file; /* once anything is spilled */
    tl_buffer joined;
} tl_spool;

void tl_spool_free(tl_spool *spool);

/* The offset that the next bytes will have. */
static inline uint64_t tl_spool_size(const tl_spool *spool) {
    return spool->spilled + spool->recent.size;
}

/* To append, put bytes in the buffer that the first gives, and then call the second. */
static inline tl_buffer *tl_spool_end(tl_spool *spool) {
    return &spool->recent;
}
bool tl_spool_drain(tl_spool *spool, tl_error *error);

static inline bool tl_spool_append(tl_spool *spool, tl_text bytes, tl_error *error) {
    tl_put(tl_spool_end(spool), bytes);
    return tl_spool_drain(spool, error);
}

/* The text lasts until the next call on this spool. Absent on failure. */
tl_text tl_spool_read(tl_spool *spool, uint64_t offset, size_t size, tl_error *error);

#endif

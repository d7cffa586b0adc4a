/* A growable run of bytes. All zeros is an empty buffer; the holder frees it. */
#ifndef TL_BASE_BUFFER_H
#define TL_BASE_BUFFER_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct {
    char *data;
    size_t size, capacity;
} tl_buffer;

void tl_buffer_free(tl_buffer *buffer);

/* Room for `count` more bytes. The caller writes them and adds to `size`. */
static inline char *tl_buffer_reserve(tl_buffer *buffer, size_t count) {
    if (!buffer->data || buffer->capacity - buffer->size < count)
        buffer->data = tl_grow(buffer->data, &buffer->capacity, buffer->size + count, 1);
    return buffer->data + buffer->size;
}

static inline void tl_put(tl_buffer *buffer, tl_text text) {
    if (text.size)
        memcpy(tl_buffer_reserve(buffer, text.size), text.data, text.size);
    buffer->size += text.size;
}

static inline void tl_put_char(tl_buffer *buffer, char c) {
    *tl_buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

static inline void tl_put_string(tl_buffer *buffer, const char *string) {
    tl_put(buffer, (tl_text){string, strlen(string)});
}

/* Not for code that runs once per event: see base/number.h. */
void tl_put_format(tl_buffer *buffer, const char *format, ...) TL_PRINTF(2, 3);

/* The content, valid until the buffer next grows. */
static inline tl_text tl_buffer_text(const tl_buffer *buffer) {
    return (tl_text){buffer->data ? buffer->data : "", buffer->size};
}

/* The same, followed by a NUL that `size` does not count. */
const char *tl_buffer_string(tl_buffer *buffer);

#endif

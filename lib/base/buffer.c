#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void tl_buffer_free(tl_buffer *buffer) {
    tl_free(buffer->data);
    *buffer = (tl_buffer){0};
}

void tl_put_format(tl_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size <= 0)
        return;
    va_start(arguments, format);
    vsnprintf(tl_buffer_reserve(buffer, (size_t)size + 1), (size_t)size + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)size;
}

const char *tl_buffer_string(tl_buffer *buffer) {
    *tl_buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

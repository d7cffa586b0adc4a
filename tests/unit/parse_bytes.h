/* Runs tl-parse's job on bytes in memory. The unit tests and the fuzzers share it. */
#ifndef TL_TESTS_PARSE_BYTES_H
#define TL_TESTS_PARSE_BYTES_H

#include <sys/mman.h>
#include <unistd.h>

#include "formats/parse.h"

/* Replaces `stream` with what is written. The bytes arrive `chunk_size` at a time. */
static bool parse_bytes(tl_text bytes, size_t chunk_size, const tl_parse_settings *settings,
                        tl_buffer *stream) {
    tl_input input;
    tl_input_from_memory(&input, bytes, chunk_size);
    int file = memfd_create("stream", 0);
    tl_output output = {.name = "stream", .descriptor = file};
    tl_error error = {0};
    tl_routes routes = {tl_printing_sink(&output), .sheets = tl_printing_sink(&output),
                        .copy = &output};
    tl_parse_source(&(tl_source){settings, &routes, .name = "trace", .input = &input}, &error);
    tl_output_close(&output, &error);
    size_t size = (size_t)lseek(file, 0, SEEK_CUR);
    stream->size = 0;
    stream->size = (size_t)pread(file, tl_buffer_reserve(stream, size), size, 0);
    close(file);
    tl_input_close(&input);
    return !error.failed;
}

#endif

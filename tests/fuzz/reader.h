/* Gives any bytes to the reader of one format, whether or not it would claim them. Every line that
 * it writes must be a sound one. */
#ifndef TL_TESTS_FUZZ_READER_H
#define TL_TESTS_FUZZ_READER_H

#include "formats/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void check_lines(tl_text lines) {
    tl_event_scratch scratch = {0};
    for (tl_text line; tl_text_split(&lines, '\n', &line);)
        if (line.size && line.data[0] != '#' && tl_event_parse(line, &(tl_event){0}, &scratch))
            abort();
    tl_event_scratch_free(&scratch);
}

/* The size of the chunks varies, so that values straddle them. */
static inline int fuzz_reader(const tl_format *format, const uint8_t *data, size_t size) {
    tl_input input;
    tl_input_from_memory(&input, (tl_text){(const char *)data, size}, size % 2 ? 0 : 61);
    tl_error error = {0};
    tl_output output;
    tl_parse_settings settings = {.rank = -1};
    tl_source source = {&settings, format, .name = "fuzz", .input = &input, .output = &output};
    if (tl_output_open(&output, "/dev/null", &error)) {
        format->claim(&source, tl_text_first(tl_input_peek(&input, 16), TL_HEAD_BYTES));
        format->read(&source, &error);
    }
    check_lines(tl_buffer_text(&output.buffer));
    tl_doubts_free(&source.doubts);
    tl_output_close(&output, &error);
    tl_input_close(&input);
    return 0;
}

#endif

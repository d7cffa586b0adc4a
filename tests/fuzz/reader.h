/* Gives any bytes to the reader of one format, whether or not it would claim them. Every line that
 * it writes must be a sound one. */
#ifndef TL_TESTS_FUZZ_READER_H
#define TL_TESTS_FUZZ_READER_H

#include "formats/source.h"
#include "fuzz.h"

static inline bool check_line(void *spelled, const tl_line *line, tl_error *error) {
    (void)error;
    ((tl_buffer *)spelled)->size = 0;
    tl_put_line(spelled, line);
    check_lines(tl_buffer_text(spelled));
    return true;
}

static inline void fuzz_source(const tl_format *format, tl_input *input, tl_text bytes,
                               bool (*read)(tl_source *source, tl_text bytes, tl_error *error)) {
    tl_error error = {0};
    tl_buffer spelled = {0};
    tl_parse_settings settings = {.frames = true, .memory = true, .rank = -1};
    tl_source source = {&settings, .format = format, .name = "fuzz", .input = input};
    tl_feed_open(&source.feed, (tl_sink){check_line, &spelled}, source.name);
    read(&source, bytes, &error);
    tl_feed_close(&source.feed, &error);
    tl_faults_free(&source.faults);
    tl_buffer_free(&source.tags);
    tl_buffer_free(&spelled);
}

static inline bool claim_and_read(tl_source *source, tl_text head, tl_error *error) {
    source->format->claim(source, head);
    return source->format->read(source, error);
}

/* The size of the chunks varies, so that values straddle them. */
static inline int fuzz_reader(const tl_format *format, const uint8_t *data, size_t size) {
    tl_input input;
    tl_input_from_memory(&input, (tl_text){(const char *)data, size}, size % 2 ? 0 : 61);
    fuzz_source(format, &input, tl_text_first(tl_input_peek(&input, 16), TL_HEAD_BYTES),
                claim_and_read);
    tl_input_close(&input);
    return 0;
}

#endif

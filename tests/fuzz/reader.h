/* Gives any bytes to the reader of one format, whether or not it would claim them. Every line that
 * it writes must be a sound one, and the events of a pattern must be alike. */
#ifndef TL_TESTS_FUZZ_READER_H
#define TL_TESTS_FUZZ_READER_H

#include "base/map.h"
#include "formats/source.h"
#include "fuzz.h"
#include "tree/tags.h"

typedef struct {
    tl_buffer spelled, kept;
    tl_strings likes; /* events without what a pattern lets differ */
    tl_map like_of_pattern;
} line_checker;

static inline void check_pattern(line_checker *checker, tl_event event, uint32_t pattern) {
    tl_tree_tags found;
    event.tags = tl_tree_tags_scan(event.tags, TL_TAG_DIMS, &found, &checker->kept);
    event.start_ns = event.dur_ns = event.uid = event.parent = 0;
    checker->spelled.size = 0;
    tl_put_event(&checker->spelled, &event);
    tl_id like = tl_intern(&checker->likes, tl_buffer_text(&checker->spelled));
    tl_id earlier = tl_map_set(&checker->like_of_pattern, pattern, like);
    if (earlier != TL_NONE && earlier != like)
        abort();
}

static inline bool check_line(void *context, const tl_line *line, tl_error *error) {
    (void)error;
    line_checker *checker = context;
    checker->spelled.size = 0;
    tl_put_line(&checker->spelled, line);
    check_lines(tl_buffer_text(&checker->spelled));
    if (line->kind == TL_LINE_EVENT && line->pattern)
        check_pattern(checker, line->event, line->pattern);
    return true;
}

static inline void fuzz_source(const tl_format *format, tl_input *input, tl_text bytes,
                               bool (*read)(tl_source *source, tl_text bytes, tl_error *error)) {
    tl_error error = {0};
    line_checker checker = {0};
    tl_parse_settings settings = {.frames = true, .memory = true, .rank = -1};
    tl_source source = {&settings, .format = format, .name = "fuzz", .input = input};
    tl_feed_open(&source.feed, (tl_sink){check_line, &checker}, source.name);
    read(&source, bytes, &error);
    tl_feed_close(&source.feed, &error);
    tl_faults_free(&source.faults);
    tl_buffer_free(&source.tags);
    tl_buffer_free(&checker.spelled);
    tl_buffer_free(&checker.kept);
    tl_strings_free(&checker.likes);
    tl_map_free(&checker.like_of_pattern);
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

/* Holds the reading of repeated events by templates equal to reading each in full. The unit test
 * and the fuzzer share it. */
#ifndef TL_TESTS_TEMPLATES_ORACLE_H
#define TL_TESTS_TEMPLATES_ORACLE_H

#include "formats/parse.h"
#include "tree/tree.h"

static bool print_line(void *buffer, const tl_line *line, tl_error *error) {
    (void)error;
    tl_put_line(buffer, line);
    return true;
}

/* Appends the events, or with `as_tree` their tree, and the message of any failure. */
static void read_bytes(tl_text bytes, const tl_parse_settings *settings, bool as_tree,
                       tl_buffer *stream) {
    tl_input input;
    tl_input_from_memory(&input, bytes, 0);
    tl_error error = {0};
    tl_sink printer = {print_line, stream};
    tl_tree_settings linking = {TL_DEFAULT_MEMORY_LIMIT};
    tl_tree_stage *tree = tl_tree_open(&linking, printer, NULL);
    tl_routes routes = {as_tree ? tl_tree_sink(tree) : printer};
    tl_parse_source(&(tl_source){settings, &routes, .name = "trace", .input = &input}, &error);
    tl_put_string(stream, error.text);
    tl_tree_close(tree);
    tl_input_close(&input);
}

/* The bits of `choices` say whether to read frames and memory, whether to link, and whether to keep
 * raw elements. */
static bool templates_agree(tl_text bytes, uint64_t choices) {
    tl_buffer streams[2] = {{0}};
    for (size_t plain = 0; plain < TL_COUNT_OF(streams); plain++)
        read_bytes(bytes,
                   &(tl_parse_settings){choices & 1, choices & 2, choices & 8, .rank = -1,
                                        .threads = 1, .no_templates = plain},
                   choices & 4, &streams[plain]);
    bool agree = tl_text_equal(tl_buffer_text(&streams[0]), tl_buffer_text(&streams[1]));
    tl_buffer_free(&streams[0]);
    tl_buffer_free(&streams[1]);
    return agree;
}

#endif
